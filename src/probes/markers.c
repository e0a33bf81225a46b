#include "probes/markers.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "symbols/declaration.h"
#include "symbols/linkage.h"
#include "symbols/operands.h"

/* A marker gives only the sizes of its arguments. These have names and types in their manuals. */
static const struct {
	const char *glob;
	const char *declaration;
} documented[] = {
	{"python:function__*", "s:file s:function i:line"},
	{"python:line", "s:file s:function i:line"},
	{"python:import__find__load__start", "s:module"},
	{"python:import__find__load__done", "s:module i:found"},
	{"python:gc__start", "i:generation"},
	{"python:gc__done", "l:collected"},
	{"python:audit", "s:event p:arguments"},
	{"postgresql:query__start", "s:query"},
	{"postgresql:query__done", "s:query"},
	{"postgresql:query__parse__*", "s:query"},
	{"postgresql:query__rewrite__*", "s:query"},
	{"postgresql:statement__status", "s:query"},
	{"postgresql:transaction__*", "u:transaction"},
	{"libstdcxx:*", "p:exception p:type"},
};

static const char *declaration_of(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(documented); i++)
		if (!fnmatch(documented[i].glob, name, 0))
			return documented[i].declaration;
	return "";
}

static void add_marker(struct points *points, const struct marker *marker, const char *name)
{
	const struct symbol *symbol = symbols_at(points->symbols, marker->address);

	ARRAY_PUSH(points->items, points->count,
		   (struct point){.function = xstrdup(name),
				  .symbol = symbol,
				  .address = marker->address,
				  .image = points->program,
				  .operands = marker->arguments,
				  .semaphore = marker->semaphore});
}

bool markers_find(struct points *points, struct error *error)
{
	const char *target = points->spec->target;
	char *pattern = xasprintf("%s%s", strchr(target, ':') ? "" : "*:", target);
	struct marker *markers;
	size_t count = image_markers(points->program, &markers);
	struct nearest nearest;

	nearest_init(&nearest, target);
	for (size_t i = 0; i < count; i++) {
		char *name = xasprintf("%s:%s", markers[i].provider, markers[i].name);

		nearest_offer(&nearest, name);
		if (!fnmatch(pattern, name, 0))
			add_marker(points, &markers[i], name);
		free(name);
	}
	free(markers);
	free(pattern);
	if (!count)
		return fail(error, "%s has no markers", points->program->path);
	return points->count ||
	       fail(error, "no marker '%s' in %s%s", target, points->program->path,
		    *nearest.best ? nearest_hint(&nearest) : "; --list markers shows them");
}

/* Only a type of the size that the marker states can be right. */
static void apply_declaration(struct point *point, struct locals *locals)
{
	struct locals declared = {0};

	free(point->declaration);
	point->declaration = xstrdup(declaration_of(point->function));
	declaration_read(point->image->machine, point->declaration, &declared);
	for (size_t i = 0; declared.count == locals->count && i < locals->count; i++) {
		locals->items[i].name = declared.items[i].name;
		if (type_resolve(declared.items[i].type).size ==
		    type_resolve(locals->items[i].type).size)
			locals->items[i].type = declared.items[i].type;
	}
	free(declared.items);
}

void marker_locals(struct point *point, struct locals *out)
{
	static const char *const names[] = {"arg1", "arg2", "arg3", "arg4",  "arg5",  "arg6",
					    "arg7", "arg8", "arg9", "arg10", "arg11", "arg12"};
	const char *text = point->operands;
	struct variable argument;

	*out = (struct locals){.known = true};
	while (out->count < COUNT_OF(names) && operand_read(point->image, &text, &argument)) {
		argument.name = names[out->count];
		ARRAY_PUSH(out->items, out->count, argument);
	}
	apply_declaration(point, out);
}
