#include "probes/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "probes/field_slots.h"
#include "probes/loader.h"
#include "probes/returns.h"
#include "probes/site_values.h"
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
	struct shortfall untimed, skipped, partial, inlined, unseen;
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

static bool choose_returns(struct planner *planner, const struct point *point,
			   struct returns *returns)
{
	const struct spec *spec = planner->points.spec;
	const char *why = NULL;

	*returns = (struct returns){.by_trampoline = true};
	if (spec->suffix == SUFFIX_ENTRY ||
	    (spec->kind != POINT_FUNCTION && spec->kind != POINT_ADDRESS &&
	     spec->kind != POINT_CALLS))
		return true;
	if (!point->is_entry)
		why = point->source.inlined ? "an inlined copy has no return"
					    : "this is not the start of a function";
	else if (planner->points.program)
		why = returns_choose(&planner->choices, &planner->points, point, returns);
	if (!why && returns->is_partial)
		fall_short(&planner->partial, point, "it can end by jumping to another function");
	returns->wanted = !why;
	if (why && spec->suffix == SUFFIX_RETURN)
		return fail(planner->error, "no return probe on %s: %s", point->function, why);
	if (why && (point->is_entry || point->source.inlined))
		fall_short(point->is_entry ? &planner->untimed : &planner->inlined, point, why);
	return true;
}

static char *kernel_place(const struct points *points, const struct point *point)
{
	const struct symbol *symbol = point->symbol;
	size_t namesakes;

	symbols_named(points->symbols, symbol->name, symbol->module, &namesakes);
	if (namesakes > 1 && symbol->address)
		return xasprintf("0x%" PRIx64, point->address);
	return xasprintf("%s%s%s+%" PRIu64, symbol->module ? symbol->module : "",
			 symbol->module ? ":" : "", symbol->name, point->address - symbol->address);
}

/* A marker's semaphore tells the program that it is watched. The kernel finds it by its offset. */
static void put_semaphore(struct text *place, const struct point *point)
{
	for (size_t i = 0; point->semaphore && i < point->image->segment_count; i++) {
		const struct segment *segment = &point->image->segments[i];

		if (point->semaphore - segment->address < segment->size)
			text_printf(place, "(0x%" PRIx64 ")",
				    point->semaphore - segment->address + segment->offset);
	}
}

/* Through the descriptor, the path holds no space and means the very file that was read. */
static void add_place(struct planned_site *site, const struct points *points,
		      const struct point *point, uint64_t address, bool tail)
{
	const struct segment *code =
		points->program ? code_segment(points->program, address) : NULL;
	struct text place = {0};

	if (code)
		text_printf(&place, "/proc/self/fd/%d:0x%" PRIx64, points->program->fd,
			    address - code->address + code->offset);
	put_semaphore(&place, point);
	ARRAY_PUSH(site->places, site->place_count,
		   (struct planned_place){code ? text_string(&place) : kernel_place(points, point),
					  tail});
}

static char *site_name(const struct spec *spec, const struct point *point)
{
	uint64_t offset = point->symbol ? point->address - point->symbol->address : 0;

	if (spec->alias)
		return xstrdup(spec->alias);
	if (spec->kind == POINT_FILE_LINE)
		return xasprintf("%s:%" PRIu64, spec->target, spec->number);
	if (spec->kind == POINT_FUNCTION_LINE)
		return xasprintf("%s:%" PRIu64, point->function, spec->number);
	if (spec->kind != POINT_FUNCTION && spec->kind != POINT_MARKER && offset)
		return xasprintf("%s+%#" PRIx64, point->function, offset);
	return xstrdup(point->function);
}

static char *write_fields(const struct point_context *here, const struct site_values *values,
			  bool at_entry, bool has_entry, bool by_goroutine)
{
	const struct point *point = here->point;
	unsigned bits = here->machine->word * 8;
	struct text out = {0};

	text_printf(&out, " sp=%s:x%u", here->machine->sp, bits);
	/* The second word of a goroutine is the top of its stack. */
	if (by_goroutine)
		text_printf(&out, " goroutine=%s:x64 top=+8(%s):x64", here->machine->goroutine,
			    here->machine->goroutine);
	if (at_entry && point->route && point->route->kind == ROUTE_CALL)
		text_printf(&out, " ra=%s:x%u", here->machine->ip, bits);
	else if (at_entry && !point->operands &&
		 (point->is_entry || (point->symbol && point->symbol->address == point->address &&
				      !name_is_fragment(point->symbol->name))))
		text_printf(&out, " ra=%s:x%u", here->machine->return_address, bits);
	for (size_t i = 0; i < values->count; i++) {
		const struct value_fetch *fetch = &values->items[i];
		enum value_role role = fetch->description.role;

		if (at_entry == (role == ROLE_ARGUMENT || (role == ROLE_HIDDEN && has_entry)))
			value_fetch_write(fetch, i, here->machine, &out);
	}
	return text_string(&out);
}

static void add_site(struct planner *planner, const struct point_context *here,
		     struct site_values *values, const struct returns *returns)
{
	const struct points *points = &planner->points;
	const struct point *point = here->point;
	bool has_entry = points->spec->suffix != SUFFIX_RETURN;
	bool by_trampoline = returns->wanted && returns->by_trampoline;
	bool by_goroutine = has_entry && returns->wanted && !point->route && points->program &&
			    points->program->is_go;
	bool is_popped =
		by_trampoline || (returns->after_calls && point->route->kind == ROUTE_STUB);
	struct planned_site site = {
		.description = {.name = site_name(points->spec, point),
				.flags = (points->program ? 0 : SITE_KERNEL) |
					 (values->filter ? SITE_FILTERED : 0) |
					 (by_trampoline ? SITE_TRAMPOLINE : 0) |
					 (by_goroutine ? SITE_GOROUTINE : 0),
				.rise_min = is_popped ? here->machine->pushed : 0,
				.rise_max = is_popped ? here->machine->popped_max : 0},
		.function = xstrdup(point->function),
		.entry_fields =
			has_entry ? write_fields(here, values, true, true, by_goroutine) : NULL,
		.return_fields =
			returns->wanted ? write_fields(here, values, false, has_entry, by_goroutine)
					: NULL,
		.returns_after_calls = returns->after_calls,
	};

	*(values->filters_late ? &site.description.filter : &site.filter) = values->filter;
	if (point->route && !values->filter)
		site.description.slots = field_slots_apply(&site.entry_fields, &site.return_fields);
	values->filter = NULL;
	for (int copies = has_entry + by_trampoline; copies--;)
		add_place(&site, points, point, point->address + point->delay, false);
	for (size_t i = 0; returns->wanted && !by_trampoline && i < returns->exits.count; i++)
		add_place(&site, points, point, returns->exits.items[i].address,
			  returns->exits.items[i].tail);
	for (size_t i = 0; i < values->count; i++) {
		ARRAY_PUSH(site.description.values, site.description.value_count,
			   values->items[i].description);
		values->items[i].description = (struct value_description){0};
	}
	for (size_t i = 0; i < SPEC_ARGUMENT_LIMIT; i++)
		planner->present[i] |= values->present[i];
	ARRAY_PUSH(planner->plan->sites, planner->plan->count, site);
}

static bool plan_point(struct planner *planner, struct point *point)
{
	const struct points *points = &planner->points;
	const struct spec *spec = points->spec;
	struct point_context here = point_context_make(points, point);
	struct site_values values = {0};
	struct returns returns = {0};
	const struct symbol entry = {.address = point->address};

	if (points->program && point->is_entry)
		point->delay = code_entry_delay(points->program, point->address);
	bool ok = ((!points->program ||
		    code_check(points->program, point->is_entry ? &entry : point->symbol,
			       point->address + point->delay, planner->error)) &&
		   choose_returns(planner, point, &returns)) ||
		  spec_blame(planner->error, spec->text, spec->target_at);

	ok = ok && site_values_make(&values, &here, spec->suffix != SUFFIX_RETURN, returns.wanted,
				    planner->error);
	if (ok)
		add_site(planner, &here, &values, &returns);
	else if (!point->is_spare || loader_is_tuned(points->scope))
		fall_short(&planner->skipped, point, planner->error->text);
	free(returns.exits.items);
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

		site_values_explain(&here, i, site->entry_fields, site->return_fields,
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
		struct point point = {.function = name_shown(route->name)};

		if (route->kind == ROUTE_POINTER && strcmp(route->name, "__cxa_finalize") != 0)
			fall_short(&planner->unseen, &point, "its address is taken");
		free(point.function);
	}
}

static bool plan_points(struct planner *planner)
{
	struct points *points = &planner->points;

	int limit = points->spec->kind == POINT_CALLS ? CALL_LIMIT : POINT_LIMIT;

	note_pointers(planner);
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
	report(&planner.partial, "some returns will not show for", remarks);
	report(&planner.unseen, "calls through a pointer will not show for", remarks);
	report(&planner.skipped, "left out", remarks);
	points_free(&planner.points);
	return ok;
}

void probe_plan_free(struct probe_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct planned_site *site = &plan->sites[i];

		for (size_t j = 0; j < site->place_count; j++)
			free(site->places[j].place);
		site_description_free(&site->description);
		free(site->places);
		free(site->function);
		free(site->entry_fields);
		free(site->return_fields);
		free(site->filter);
	}
	free(plan->sites);
	*plan = (struct probe_plan){0};
}
