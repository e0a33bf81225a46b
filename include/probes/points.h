/*
 * The addresses that a spec's POINT stands for, and what is known about each. There are several if
 * it is a glob, an overloaded function, or code that the compiler copied.
 */
#pragma once

#include "probes/point.h"

#define POINT_LIMIT 1000

/*
 * Opens the spec's binary, or the kernel's symbols, but finds no points yet. The resolver, the spec
 * and the scope must outlast the points.
 */
bool points_open(struct points *points, struct resolver *resolver, const struct spec *spec,
		 const struct probe_scope *scope, struct error *error);
/*
 * Fills in the items. Finding none is a failure, whose message suggests what may have been meant.
 */
bool points_find(struct points *points, struct error *error);
/* As points_find(), but finds the entries of the spec's function, whatever its line or offset. */
bool points_find_function(struct points *points, struct error *error);
/* Frees the items. The binary stays open, so a new search may follow. */
void points_free(struct points *points);

/*
 * The image with the debug info for these points: the program, or the kernel or module that the
 * spec names. NULL if there is none.
 */
struct image *points_debug_image(const struct points *points, struct error *error);
/* Fills in point->image and point->source, or says why not. */
bool point_load_source(const struct points *points, struct point *point, struct error *error);
/*
 * Gives the variables at a point: from BTF at the entry of a kernel function, else from DWARF. The
 * caller frees out->items.
 */
bool point_locals(const struct points *points, struct point *point, struct locals *out,
		  struct error *error);
/* Whether an earlier point, with its source loaded, is of the same function as this one. */
bool points_repeat_function(const struct points *points, const struct point *entry);
/*
 * Finds where the lines of a point's function begin, ordered by line: in the point's compilation
 * unit, or with every_copy in all. Returns how many there are; the caller frees *out.
 */
size_t point_function_lines(const struct point *point, bool every_copy, struct source_point **out);
/*
 * For a variable that cannot be read at the point, appends "; it can be read at f:3, f:4" with the
 * nearest such lines, if there are any.
 */
void point_explain_variable(const struct point *point, const char *name, struct text *out);
