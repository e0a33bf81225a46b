/* Works out where an ARG is at one point: a C expression, or the kernel's fetch notation. */
#pragma once

#include "probes/points.h"

/* One point, with its variables loaded when they are first needed. Free with view_free(). */
struct view {
	const struct points *points;
	struct point *point;
	const struct machine *machine;
	struct locals locals;
	bool loaded;
	struct error failure; /* why they are not known */
};

/* A variable, or the part of one that an expression has reached. */
struct operand {
	struct variable variable;
	uint64_t bit_offset;
	uint32_t bits;	/* of a bitfield */
	bool is_raw;	/* in the kernel's notation, and without a type */
	bool is_result; /* just $retval */
	bool at_return; /* it starts from $retval */
	bool is_local;	/* it starts from a parameter or a local */
};

struct view view_make(const struct points *points, struct point *point);
/* NULL if they are not known. */
const struct locals *view_locals(struct view *view);
void view_free(struct view *view);

/* On failure *at is the offset of the mistake. A variable that is optimised out is no failure. */
bool expression_evaluate(struct view *view, const char *text, struct operand *out, size_t *at,
			 struct error *error);
/* The piece that holds an operand of this many bits, and in *shift where in it that starts. */
struct place operand_place(const struct view *view, const struct operand *operand, uint64_t bits,
			   uint64_t *shift);
/* Where a pointer in this place points, in terms that the kernel can fetch. */
struct place view_follow(const struct view *view, const struct place *pointer);
