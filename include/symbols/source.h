/* What an image's DWARF says: lines, inlined copies and variables. Strings belong to the image. */
#pragma once

#include "symbols/image.h"
#include "symbols/variable.h"

/* An address, seen as part of one copy of a function. */
struct source_point {
	uint64_t address;
	unsigned line;
	const char *function;  /* its symbol's name */
	const char *file;      /* where the function is defined; may be NULL */
	const char *directory; /* what a relative file starts from; may be NULL */
	unsigned function_line;
	bool inlined;
	void *copy;  /* the DWARF entry of that copy; NULL if the point is not known */
	void *frame; /* that of the real function which holds it */
};

struct source_range {
	const char *file; /* a path, or its last components */
	unsigned first, last;
	uint64_t near; /* an address in a unit that has the file, or 0 */
	bool only_near;
	unsigned function_line; /* if not 0, only lines of the function that is declared there */
	void *copy;		/* of that function, as in struct source_point; or NULL */
};

/* Needed before the others. The error, which may be NULL, names what to install. */
bool source_load(struct image *image, struct error *error);

/* With outermost, as part of the real function; else of the innermost inlined copy. */
bool source_point_at(struct image *image, uint64_t address, bool outermost,
		     struct source_point *out);
bool source_position(struct image *image, uint64_t address, const char **file, uint32_t *line);

/* These return how many points they found; the caller frees *out. */

/* Where each line begins, once for each copy of it, ordered by line. */
size_t source_find_lines(struct image *image, const struct source_range *range,
			 struct source_point **out);
/* Where the inlined copies of a function begin: in the unit around near, or in all if that is 0. */
size_t source_find_inlined(struct image *image, const char *function, uint64_t near,
			   struct source_point **out);

void source_locals(struct image *image, const struct source_point *point, struct locals *out);
/* Looks in the point's own unit first. */
bool source_global(struct image *image, const struct source_point *point, const char *name,
		   struct variable *out);
/* Calls visit with the name of each global that the point's unit defines. */
void source_list_globals(struct image *image, const struct source_point *point,
			 void (*visit)(void *context, const char *name), void *context);
