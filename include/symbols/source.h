/*
 * What an image's debug info (DWARF) says about its source: lines, inlined copies of functions, and
 * variables. All strings and types that these return belong to the image.
 */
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

/*
 * Loads the debug info, and must have succeeded before any other function here is called. If there
 * is none, the error, which may be NULL, names what to install.
 */
bool source_load(struct image *image, struct error *error);

/*
 * Finds the function that an address is in: with outermost the real one, else the innermost that is
 * inlined there. Returns false if the debug info does not cover the address.
 */
bool source_point_at(struct image *image, uint64_t address, bool outermost,
		     struct source_point *out);
/* Finds the file and the line of an address. Returns false if they are not known. */
bool source_position(struct image *image, uint64_t address, const char **file, uint32_t *line);
/*
 * The symbol of the function that is inlined at an address, so many levels out from the innermost;
 * NULL once that is the real function. Above depth 0, it sets the position to that of the call.
 */
const char *source_inlined_at(struct image *image, uint64_t address, unsigned depth,
			      const char **file, uint32_t *line);

/*
 * Finds where the code of each line in the range begins, once for each copy of it, ordered by line.
 * Returns how many points there are; the caller frees *out.
 */
size_t source_find_lines(struct image *image, const struct source_range *range,
			 struct source_point **out);
/*
 * Finds where the inlined copies of a function begin: in the compilation unit around the address
 * near, or in all units if that is 0. Returns how many there are; the caller frees *out.
 */
size_t source_find_inlined(struct image *image, const char *function, uint64_t near,
			   struct source_point **out);

/* Gives the parameters and the local variables at a point. The caller frees out->items. */
void source_locals(struct image *image, const struct source_point *point, struct locals *out);
/* Finds a global variable, first in the point's own compilation unit. False if there is none. */
bool source_global(struct image *image, const struct source_point *point, const char *name,
		   struct variable *out);
/* Calls visit with the name of each global that the point's unit defines. */
void source_list_globals(struct image *image, const struct source_point *point,
			 void (*visit)(void *context, const char *name), void *context);
