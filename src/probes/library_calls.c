#include "probes/library_calls.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "probes/libc_table.h"
#include "symbols/convention.h"
#include "symbols/declaration.h"
#include "symbols/names.h"

static size_t choose_imports(struct points *points, struct import **out)
{
	struct name_pattern pattern = name_pattern(points->spec->target);
	size_t count = image_imports(points->program, out);
	size_t kept = 0;

	/* That one calls main, and so would stand around the whole trace. */
	for (size_t i = 0; i < count; i++)
		if (name_matches(&pattern, (*out)[i].name) &&
		    strcmp((*out)[i].name, "__libc_start_main") != 0)
			(*out)[kept++] = (*out)[i];
	return kept;
}

bool library_calls_find(struct points *points, struct error *error)
{
	struct image *program = points->program;
	struct import *imports;
	size_t count = choose_imports(points, &imports);

	points->route_count = calls_find(program, imports, count, &points->routes);
	free(imports);
	for (size_t i = 0; i < points->route_count; i++) {
		const struct call_route *route = &points->routes[i];

		if (route->kind != ROUTE_POINTER)
			ARRAY_PUSH(points->items, points->count,
				   (struct point){.function = name_shown(route->name),
						  .address = route->address,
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
		libc_declaration(point->route->name, machine->word < sizeof(uint64_t));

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
