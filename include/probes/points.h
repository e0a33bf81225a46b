/* The addresses that a spec's POINT stands for, and what is known about each. */
#pragma once

#include "probes/resolver.h"
#include "probes/spec.h"
#include "symbols/source.h"

#define POINT_LIMIT 1000

struct point {
	char *function; /* as it is shown */
	/* Of the program or of the running kernel; NULL in code that has none. */
	const struct symbol *symbol;
	uint64_t address;
	bool is_entry;	     /* of a real function, which can be timed */
	struct image *image; /* the program; or the kernel's debug file, once that is needed */
	struct source_point source;
};

struct points {
	struct resolver *resolver;
	const struct probe_scope *scope;
	const struct spec *spec;
	struct image *program;	       /* NULL for the kernel */
	const struct symbols *symbols; /* the program's or the kernel's */
	const char *module;	       /* if the spec names one */
	struct point *items;
	size_t count;
};

/* Opens the spec's binary, and finds nothing yet. */
bool points_open(struct points *points, struct resolver *resolver, const struct spec *spec,
		 const struct probe_scope *scope, struct error *error);
/* Fails unless it finds some. */
bool points_find(struct points *points, struct error *error);
/* The same, for the entries of the spec's function whatever its line or offset. */
bool points_find_function(struct points *points, struct error *error);
void points_free(struct points *points);

/* The DWARF of the program, or of the kernel or the module that the spec names. */
struct image *points_debug_image(const struct points *points, struct error *error);
/* Fills in point->image and point->source, or says why not. */
bool point_load_source(const struct points *points, struct point *point, struct error *error);
/* From BTF at the entry of a kernel function, else from DWARF. */
bool point_locals(const struct points *points, struct point *point, struct locals *out,
		  struct error *error);
/* Whether an earlier point, with its source loaded, is of the same function as this one. */
bool points_repeat_function(const struct points *points, const struct point *entry);
/* Where the lines of a point's function begin, ordered by line. Returns how many; free *out. */
size_t point_function_lines(const struct point *point, bool every_copy, struct source_point **out);
/* Appends "; it can be read at f:3, f:4" with the nearest such lines, if there are any. */
void point_explain_variable(const struct point *point, const char *name, struct text *out);
