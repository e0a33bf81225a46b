#include "probes/library_calls.h"

#include <elf.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "probes/libc_table.h"
#include "symbols/convention.h"
#include "symbols/declaration.h"
#include "symbols/names.h"

static void add_route(struct points *points, enum route_kind kind, const struct linkage_slot *slot,
		      struct reference reference)
{
	ARRAY_PUSH(points->routes, points->route_count, (struct call_route){kind, slot, reference});
}

static void add_routes(struct points *points, struct call_index *calls,
		       const struct linkage_slot *slot)
{
	static const enum route_kind kinds[] = {[REFERENCE_CALL] = ROUTE_CALL,
						[REFERENCE_JUMP] = ROUTE_JUMP,
						[REFERENCE_LOAD] = ROUTE_POINTER};
	const struct reference *references;
	size_t count = calls_references(calls, slot->address, &references);
	size_t before = points->route_count;

	for (size_t i = 0; i < calls->stub_count; i++)
		if (calls->stubs[i].slot == slot->address)
			add_route(points, ROUTE_STUB, slot,
				  (struct reference){.address = calls->stubs[i].address});
	for (size_t i = 0; i < count; i++)
		add_route(points, kinds[references[i].kind], slot, references[i]);
	/* Only on x86-64 can a call without the PLT be told from other uses of the slot. */
	if (points->route_count == before && calls->image->machine->elf != EM_X86_64)
		add_route(points, ROUTE_POINTER, slot, (struct reference){0});
}

static void find_routes(struct points *points)
{
	struct name_pattern pattern = name_pattern(points->spec->target);
	struct call_index *calls = &code_set_file(points->code, points->program)->calls;

	calls_read_linkage(calls);
	/* That one calls main, and so would stand around the whole trace. */
	for (const struct linkage_slot *slot = calls->slots;
	     slot < calls->slots + calls->slot_count; slot++)
		if (slot->kind == SLOT_IMPORT && name_matches(&pattern, slot->name) &&
		    strcmp(slot->name, "__libc_start_main") != 0)
			add_routes(points, calls, slot);
}

bool library_calls_find(struct points *points, struct error *error)
{
	struct image *program = points->program;

	find_routes(points);
	for (size_t i = 0; i < points->route_count; i++) {
		const struct call_route *route = &points->routes[i];

		if (route->kind != ROUTE_POINTER)
			ARRAY_PUSH(points->items, points->count,
				   (struct point){.function = name_shown(route->slot->name),
						  .address = route->reference.address,
						  .is_entry = true,
						  .image = program,
						  .route = route});
	}
	if (!program->needed_count)
		return fail(error, "%s uses no shared library", program->path);
	return points->count || fail(error, "%s makes no direct call to a library function '%s'",
				     program->path, points->spec->target);
}

bool library_call_locals(struct point *point, struct locals *out, struct error *error)
{
	const struct machine *machine = point->image->machine;
	const char *declaration =
		libc_declaration(point->route->slot->name, machine->word < sizeof(uint64_t));

	if (!declaration)
		return fail(error, "the parameters of %s are not known; write $arg1 and so on",
			    point->function);
	free(point->declaration);
	point->declaration = xstrdup(declaration + 1 + (declaration[1] == ' '));
	out->result = plain_type(machine, *declaration);
	declaration_read(machine, point->declaration, out);
	convention_place(machine, out->items, out->count, out->result, LANGUAGE_C);
	return true;
}
