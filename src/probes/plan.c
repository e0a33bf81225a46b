#include "probes/plan.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "probes/cheap_places.h"
#include "probes/hazards.h"
#include "probes/loader.h"
#include "probes/returns.h"
#include "probes/site_plan.h"
#include "symbols/code.h"
#include "symbols/names.h"

/* A program that is built without the PLT has a place for each call. */
#define CALL_LIMIT 10000

/* Some sites of a spec got less than was asked for. */
struct shortfall {
	size_t count;
	char *first; /* the first of them, and why */
};

struct planner {
	struct probe_plan *plan;
	struct points points;
	bool present[SPEC_ARGUMENT_LIMIT];
	struct point *first; /* of those that became sites */
	struct shortfall untimed, skipped, inlined, unseen;
	struct ids debugged;
	uint32_t flags; /* of all sites that have exits */
	struct return_choices choices;
	struct error *error;
};

static void fall_short(struct shortfall *shortfall, const struct point *point, const char *why)
{
	struct text text = {0};

	if (shortfall->count++)
		return;
	escape_name(&text, point->function);
	text_printf(&text, ": %.*s", (int)strcspn(why, "\n"), why);
	shortfall->first = text_string(&text);
}

static void report(struct shortfall *shortfall, const char *what, struct text *remarks)
{
	if (shortfall->count == 1 && remarks)
		text_printf(remarks, "%s %s\n", what, shortfall->first);
	else if (shortfall->count && remarks)
		text_printf(remarks, "%s %zu places, such as %s\n", what, shortfall->count,
			    shortfall->first);
	free(shortfall->first);
}

static enum voucher voucher_of(const struct points *points, const struct point *point)
{
	const struct call_route *route = point->route;
	enum point_kind kind = points->spec->kind;

	if (route && route->kind != ROUTE_STUB) {
		struct code_file *file = code_set_file(points->code, points->program);

		if (call_is_known(&file->calls, flows_at(&file->flows, point->address),
				  &route->reference))
			return VOUCHER_FILE;
	} else if (point->is_entry || (kind != POINT_OFFSET && kind != POINT_ADDRESS)) {
		return VOUCHER_FILE;
	}
	return points->spec->insists ? VOUCHER_USER : VOUCHER_NONE;
}

static bool check_place(struct planner *planner, const struct point *point)
{
	const struct points *points = &planner->points;
	uint64_t address = point->address + point->delay;

	if (!flows_check(&code_set_file(points->code, points->program)->flows, address,
			 voucher_of(points, point), point->symbol ? point->symbol->address : 0,
			 planner->error))
		return false;
	const char *why = hazard_at(points, &planner->debugged, points->program, address);

	return !why || fail(planner->error, "%s; %%force sets it all the same", why);
}

/* Returns why the return cannot be seen, or NULL. */
static const char *find_exits(struct planner *planner, const struct point *point, bool stays,
			      struct exits *exits)
{
	const struct points *points = &planner->points;

	exits_free(exits);
	if (!point->is_entry)
		return point->source.inlined ? "an inlined copy has no return"
					     : "this is not the start of a function";
	if (!points->program)
		return NULL;
	const char *why = returns_find(&planner->choices, points, point, stays, exits);

	for (size_t i = 0; !why && i < exits->count; i++)
		why = hazard_at(points, &planner->debugged, exits->items[i].image,
				exits->items[i].address);
	exits->flags |= planner->flags;
	if (!why && !exits->count && points->spec->suffix == SUFFIX_RETURN)
		return "it never returns";
	return why;
}

/* Leaves *is_timed false if only the entry can be probed. */
static bool make_values(struct planner *planner, struct point_context *here,
			struct site_values *values, struct exits *exits, bool *is_timed)
{
	const struct spec *spec = planner->points.spec;
	const struct point *point = here->point;
	bool wants_return = spec->suffix != SUFFIX_ENTRY &&
			    (spec->kind == POINT_FUNCTION || spec->kind == POINT_ADDRESS ||
			     spec->kind == POINT_CALLS);

	/* A global is found by its distance from the probe, so only from its own file. */
	for (bool stays = false;; stays = true) {
		const char *why = wants_return ? find_exits(planner, point, stays, exits) : NULL;

		*is_timed = wants_return && !why;
		if (why && spec->suffix == SUFFIX_RETURN) {
			error_set(planner->error, "no return probe on %s: %s", point->function,
				  why);
			return spec_blame(planner->error, spec->text, spec->target_at);
		}
		if (why && (point->is_entry || point->source.inlined))
			fall_short(point->is_entry ? &planner->untimed : &planner->inlined, point,
				   why);
		if (!site_values_make(values, here, spec->suffix != SUFFIX_RETURN, *is_timed,
				      planner->error))
			return false;
		if (stays || !*is_timed || !site_plan_reads_globals(here, values))
			return true;
		site_values_free(values);
	}
}

void probe_plan_add_file(struct probe_plan *plan, const struct image *file)
{
	for (size_t i = 0; i < plan->file_count; i++)
		if (plan->files[i] == file)
			return;
	ARRAY_PUSH(plan->files, plan->file_count, file);
}

static void note_breakpoint(struct planner *planner, struct image *file, uint64_t address)
{
	hazards_note_probe(&planner->points, file, address);
	probe_plan_add_file(planner->plan, file);
}

static void add_site(struct planner *planner, const struct point_context *here,
		     struct site_values *values, const struct exits *exits)
{
	struct image *program = planner->points.program;

	if (program)
		note_breakpoint(planner, program, here->point->address + here->point->delay);
	for (size_t i = 0; exits && i < exits->count; i++)
		note_breakpoint(planner, exits->items[i].image, exits->items[i].address);
	for (size_t i = 0; i < SPEC_ARGUMENT_LIMIT; i++)
		planner->present[i] |= values->present[i];
	ARRAY_PUSH(planner->plan->sites, planner->plan->count, site_plan_make(here, values, exits));
}

static bool plan_point(struct planner *planner, struct point *point)
{
	const struct points *points = &planner->points;
	struct point_context here = point_context_make(points, point);
	struct site_values values = {0};
	struct exits exits = {0};
	bool is_timed;

	if (points->program && point->is_entry)
		point->delay = code_entry_delay(points->program, point->address);
	bool ok = (!points->program || check_place(planner, point) ||
		   spec_blame(planner->error, points->spec->text, points->spec->target_at)) &&
		  make_values(planner, &here, &values, &exits, &is_timed);

	/* A debugger's own breakpoint on a function lies past its first instructions. */
	if (ok && !planner->debugged.count)
		cheap_places_take(&here, point, &values, is_timed ? &exits : NULL);
	if (ok)
		add_site(planner, &here, &values, is_timed ? &exits : NULL);
	else if (!point->is_spare || loader_is_tuned(points->scope))
		fall_short(&planner->skipped, point, planner->error->text);
	exits_free(&exits);
	site_values_free(&values);
	point_context_free(&here);
	return ok;
}

/* An argument that no site can read is a mistake. */
static bool check_arguments(struct planner *planner)
{
	const struct planned_site *site = planner->plan->sites;

	for (size_t i = 0; i < planner->points.spec->argument_count; i++) {
		if (planner->present[i])
			continue;
		struct point_context here = point_context_make(&planner->points, planner->first);

		site_values_explain(&here, i, planner->points.spec->suffix != SUFFIX_RETURN,
				    site->description.flags & (SITE_EXITS | SITE_TRAMPOLINE),
				    planner->error);
		point_context_free(&here);
		return false;
	}
	return true;
}

static void note_pointers(struct planner *planner)
{
	for (size_t i = 0; i < planner->points.route_count; i++) {
		const struct call_route *route = &planner->points.routes[i];
		struct point point = {.function = name_shown(route->slot->name)};

		if (route->kind == ROUTE_POINTER &&
		    strcmp(route->slot->name, "__cxa_finalize") != 0)
			fall_short(&planner->unseen, &point, "its address is taken");
		free(point.function);
	}
}

static bool plan_points(struct planner *planner)
{
	struct points *points = &planner->points;

	int limit = points->spec->kind == POINT_CALLS ? CALL_LIMIT : POINT_LIMIT;

	note_pointers(planner);
	if (points->program) {
		planner->debugged = hazards_debugged(points->scope);
		planner->flags = returns_may_switch_stacks(points) ? SITE_SWITCHES : 0;
	}
	if (points->count > (size_t)limit)
		return fail(planner->error, "%s has %zu copies, and the limit is %d",
			    points->spec->target, points->count, limit);
	for (size_t i = 0; i < points->count; i++)
		if (plan_point(planner, &points->items[i]) && !planner->first)
			planner->first = &points->items[i];
	return planner->first && check_arguments(planner);
}

bool probe_plan_make(struct probe_plan *plan, struct resolver *resolver, const struct spec *spec,
		     const struct probe_scope *scope, struct text *remarks, struct error *error)
{
	struct planner planner = {.plan = plan, .error = error};
	bool ok = points_open(&planner.points, resolver, spec, scope, error) &&
		  points_find(&planner.points, error) && plan_points(&planner);

	plan->file = planner.points.program;
	plan->is_imported = planner.points.is_imported;
	remarks = ok ? remarks : NULL;
	if (remarks && planner.points.program && planner.points.program->refusal)
		text_printf(remarks, "%s\n", planner.points.program->refusal);
	report(&planner.untimed, "probing only the entry of", remarks);
	report(&planner.inlined, "probing only the entry of", remarks);
	if (remarks && planner.debugged.count)
		text_printf(
			remarks,
			"process %d is being debugged; a breakpoint that is set later on a probed "
			"instruction will not stop it\n",
			*planner.debugged.items);
	free(planner.debugged.items);
	report(&planner.unseen, "calls through a pointer will not show for", remarks);
	report(&planner.skipped, "left out", remarks);
	points_free(&planner.points);
	return ok;
}

void probe_plan_free(struct probe_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++)
		site_plan_free(&plan->sites[i]);
	free(plan->sites);
	free(plan->files);
	*plan = (struct probe_plan){0};
}
