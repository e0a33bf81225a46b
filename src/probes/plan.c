#include "probes/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "probes/loader.h"
#include "probes/site_values.h"
#include "symbols/code.h"
#include "symbols/names.h"

/* Some sites of a spec got less than was asked for. */
struct shortfall {
	size_t count;
	char *first; /* the first of them, and why */
};

/* Of an exception or a switch of stacks, which the kernel's return trampoline does not survive. */
enum hazard {
	HAZARD_UNKNOWN,
	HAZARD_NONE,
	HAZARD_POSSIBLE,
	HAZARD_LIKELY,
};

struct planner {
	struct probe_plan *plan;
	struct points points;
	bool present[SPEC_ARGUMENT_LIMIT];
	struct point *first; /* of those that became sites */
	struct shortfall untimed, skipped, partial, inlined;
	enum hazard hazard;
	struct error *error;
};

struct returns {
	bool wanted;
	bool by_trampoline;
	struct code_exits exits;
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

/* These return twice, return elsewhere, or read their own return address. */
static bool handles_its_return(const char *name)
{
	static const char *const names[] = {
		"setjmp",	 "sigsetjmp", "vfork",		 "getcontext", "swapcontext",
		"setcontext",	 "clone",     "clone3",		 "dlopen",     "dlmopen",
		"dlsym",	 "dlvsym",    "mcount",		 "fentry__",   "restore_rt",
		"start_context", "backtrace", "dl_iterate_phdr", "cxa_throw",  "cxa_rethrow",
		"libc_vfork",
	};
	static const char *const prefixes[] = {"Unwind_",	   "dl_runtime_",
					       "x86.get_pc_thunk", "x86_indirect_",
					       "x86_return_thunk", "morestack"};

	name += strspn(name, "_");
	name += strncmp(name, "GI_", 3) ? 0 : 2 + strspn(name + 2, "_");
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

static enum hazard find_hazard(const struct points *points)
{
	static const char *const throwing[] = {"__gxx_personality_v0", "__cxa_throw",
					       "rust_eh_personality", "_Unwind_RaiseException",
					       NULL};
	static const char *const switching[] = {"sigaltstack", "swapcontext", "jump_fcontext",
						NULL};
	struct image *program = resolver_program(points->resolver, points->scope);

	if (image_mentions(points->program, throwing))
		return HAZARD_LIKELY;
	if (program && (program->is_go || image_mentions(program, throwing) ||
			image_mentions(program, switching)))
		return HAZARD_POSSIBLE;
	return HAZARD_NONE;
}

/*
 * The kernel catches a return by putting its trampoline in place of the return address, which an
 * exception cannot unwind through. Where one may come, the return instructions are probed instead.
 * Returns why there can be no return probe, or NULL.
 */
static const char *choose_user_returns(struct planner *planner, const struct point *point,
				       struct returns *returns)
{
	struct image *image = point->image;
	const char *name = point->symbol ? point->symbol->name : "";
	bool lone = planner->points.spec->suffix == SUFFIX_RETURN;

	if (image->is_go)
		return "Go moves its stacks, and a return probe would crash it";
	if (point->address == image->entry || handles_its_return(name))
		return "it does not return as a function does, and a return probe would crash it";
	if (!planner->hazard)
		planner->hazard = find_hazard(&planner->points);
	if (planner->hazard == HAZARD_NONE && !name_is_mangled(name))
		return NULL;
	bool may_throw = planner->hazard == HAZARD_LIKELY || name_is_mangled(name);
	bool found = point->symbol && point->symbol->address == point->address &&
		     code_find_exits(image, point->symbol, !lone, &returns->exits);

	if (!found)
		return may_throw ? "its returns cannot be found, and a return probe would crash it "
				   "on an exception"
				 : NULL;
	/* Where trouble is only possible, seeing every return counts for more. */
	returns->by_trampoline = !returns->exits.calls && (may_throw || point->symbol->size == 1);
	returns->by_trampoline |= (!may_throw && returns->exits.incomplete);
	if (!returns->by_trampoline && !returns->exits.count)
		return "it never returns";
	if (!returns->by_trampoline && lone && returns->exits.incomplete)
		fall_short(&planner->partial, point, "it can end by jumping to another function");
	return NULL;
}

static bool choose_returns(struct planner *planner, const struct point *point,
			   struct returns *returns)
{
	const struct spec *spec = planner->points.spec;
	const char *why = NULL;

	*returns = (struct returns){.by_trampoline = true};
	if (spec->suffix == SUFFIX_ENTRY ||
	    (spec->kind != POINT_FUNCTION && spec->kind != POINT_ADDRESS))
		return true;
	if (!point->is_entry)
		why = point->source.inlined ? "an inlined copy has no return"
					    : "this is not the start of a function";
	else if (planner->points.program)
		why = choose_user_returns(planner, point, returns);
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

/* Through the descriptor, the path holds no space and means the very file that was read. */
static void add_place(struct planned_site *site, const struct points *points,
		      const struct point *point, uint64_t address, bool tail)
{
	const struct segment *code =
		points->program ? code_segment(points->program, address) : NULL;
	char *place = code ? xasprintf("/proc/self/fd/%d:0x%" PRIx64, points->program->fd,
				       address - code->address + code->offset)
			   : kernel_place(points, point);

	ARRAY_PUSH(site->places, site->place_count, (struct planned_place){place, tail});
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
	if (spec->kind != POINT_FUNCTION && offset)
		return xasprintf("%s+%#" PRIx64, point->function, offset);
	return xstrdup(point->function);
}

static char *write_fields(const struct point_context *here, const struct site_values *values,
			  bool at_entry, bool has_entry)
{
	const struct point *point = here->point;
	unsigned bits = here->machine->word * 8;
	struct text out = {0};

	text_printf(&out, " sp=%s:x%u", here->machine->sp, bits);
	if (at_entry &&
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
	struct planned_site site = {
		.description = {.name = site_name(points->spec, point),
				.flags = (points->program ? 0 : SITE_KERNEL) |
					 (values->filter ? SITE_FILTERED : 0) |
					 (by_trampoline ? SITE_TRAMPOLINE : 0),
				.rise_min = by_trampoline ? here->machine->pushed : 0,
				.rise_max = by_trampoline ? here->machine->popped_max : 0},
		.function = xstrdup(point->function),
		.entry_fields = has_entry ? write_fields(here, values, true, true) : NULL,
		.return_fields =
			returns->wanted ? write_fields(here, values, false, has_entry) : NULL,
	};

	*(values->filters_late ? &site.description.filter : &site.filter) = values->filter;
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

static bool plan_points(struct planner *planner)
{
	struct points *points = &planner->points;

	if (points->count > POINT_LIMIT)
		return fail(planner->error, "%s has %zu copies, and the limit is %d",
			    points->spec->target, points->count, POINT_LIMIT);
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
