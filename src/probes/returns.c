#include "probes/returns.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "probes/exits_inside.h"
#include "probes/exits_outside.h"

/* Each place takes the kernel time to set and to remove. A function may always have a few. */
#define CALLERS_OF_SPEC 4000
#define CALLERS_OF_FUNCTION 512
#define FEW_CALLERS 8

static size_t caller_limit(const struct return_choices *choices)
{
	size_t left = CALLERS_OF_SPEC - MIN(choices->callers, CALLERS_OF_SPEC);

	return MAX(MIN(left, CALLERS_OF_FUNCTION), FEW_CALLERS);
}

void exits_free(struct exits *exits)
{
	free(exits->items);
	free(exits->callers);
	*exits = (struct exits){0};
}

/* Go's own code has no entry in the unwind table, unlike the C that cgo links to it. */
bool point_is_go(const struct point *point)
{
	return point->image->is_go && !point->route &&
	       !image_frame_at(point->image, point->address);
}

static const char *find_in_go(const struct points *points, const struct point *point,
			      struct exits *exits)
{
	if (!point->image->has_goroutine_register)
		return "Go moves its stacks, and before Go 1.18 or in 32 bits its calls cannot be "
		       "paired";
	if (!exits_of_function(exits, points, point->address, REACH_FUNCTION))
		return "its returns cannot be found";
	return exits->count ? NULL : "it never returns";
}

/* The places in the program are best: they cost nothing when a library calls the same function. */
static const char *find_for_call(const struct points *points, const struct call_route *route,
				 bool stays, size_t limit, struct exits *exits)
{
	struct code_file *file = code_set_file(points->code, points->program);
	const struct reference *references;

	if (route->kind == ROUTE_CALL)
		return exits_after_call(exits, file, &route->reference) ||
				       (!stays &&
					exits_through_slot(exits, points, route->slot->address))
			       ? NULL
			       : "no place that it returns to can be probed";
	uint64_t address = route->reference.address;

	if (route->kind == ROUTE_STUB && !route->slot->value &&
	    calls_references(&file->calls, address, &references) <= limit &&
	    exits_after_calls(exits, file, address, false, limit))
		return NULL;
	exits_free(exits);
	if (stays || !exits_through_slot(exits, points, route->slot->address))
		exits_add_jump(exits, file->image, address);
	const struct function_flow *jumper =
		route->kind == ROUTE_JUMP ? flows_at(&file->flows, address) : NULL;

	if (exits->is_open)
		exits_after_calls(exits, file, jumper ? jumper->extent.start : address, true,
				  limit);
	return NULL;
}

/* After a jump through a pointer, the return shows only in the callers that are known. */
static void add_callers(const struct points *points, const struct point *point, bool of_program,
			size_t limit, struct exits *exits)
{
	const struct symbols *symbols = points->symbols;
	struct code_file *file = code_set_file(points->code, points->program);
	struct image *program =
		of_program ? resolver_program(points->resolver, points->scope) : NULL;

	for (const struct symbol *name = symbols_at(symbols, point->address);
	     name && name < symbols->items + symbols->count && name->address == point->address;
	     name++) {
		if (program && program != points->program &&
		    program->machine == file->image->machine)
			exits_after_calls_by_name(exits, code_set_file(points->code, program),
						  name->name, limit);
		exits_after_calls_by_name(exits, file, name->name, limit);
	}
	exits_after_calls(exits, file, point->address, true, limit);
}

static const char *find_for_function(const struct points *points, const struct point *point,
				     bool stays, size_t limit, struct exits *exits)
{
	if (point->address == point->image->entry)
		return "it never returns";
	if (!exits_of_function(exits, points, point->address, stays ? REACH_FILE : REACH_LIBRARIES))
		return "its returns cannot be found with certainty, and a wrong guess would crash "
		       "it";
	if (exits->is_open)
		add_callers(points, point, !stays, limit, exits);
	return NULL;
}

const char *returns_find(struct return_choices *choices, const struct points *points,
			 const struct point *point, bool stays, struct exits *exits)
{
	size_t limit = caller_limit(choices);
	const char *why;

	if (point->route)
		why = find_for_call(points, point->route, stays, limit, exits);
	else if (point_is_go(point))
		why = find_in_go(points, point, exits);
	else
		why = find_for_function(points, point, stays, limit, exits);
	choices->callers += exits->caller_count;
	return why;
}

bool returns_may_switch_stacks(const struct points *points)
{
	static const char *const names[] = {"swapcontext", "makecontext", "jump_fcontext", NULL};
	struct image *program = resolver_program(points->resolver, points->scope);

	for (size_t i = 0; names[i]; i++)
		if (image_imports(points->program, names[i]))
			return true;
	return program && image_mentions(program, names);
}
