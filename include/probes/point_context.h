/*
 * What can be read at one point of a probe: its variables, loaded when they are first needed, and
 * their places in terms that the kernel can fetch.
 */
#pragma once

#include "probes/points.h"

/* Free it with point_context_free(). */
struct point_context {
	const struct points *points;
	struct point *point;
	const struct machine *machine;
	struct locals locals;
	bool loaded;
	struct error failure; /* why they are not known */
};

/* Reads nothing yet. point is one of the points, and both must outlast the result. */
struct point_context point_context_make(const struct points *points, struct point *point);
void point_context_free(struct point_context *here);

/* The point's variables. NULL if no debug info has them, and here->failure then says why. */
const struct locals *point_context_locals(struct point_context *here);
/*
 * Rewrites a place that is an address of the file, as a global's is, so that the kernel can find it
 * wherever the file is loaded. Any other place is returned as it is.
 */
struct place point_context_relocate(const struct point_context *here, struct place place);
/* The memory that a pointer in this place points at, relocated. */
struct place point_context_follow(const struct point_context *here, const struct place *pointer);
