/* Works out where an ARG is at one point: a C expression, or the kernel's fetch notation. */
#pragma once

#include "probes/points.h"

/* One point, with its variables loaded when they are first needed. Free with point_context_free().
 */
struct point_context {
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

struct point_context point_context_make(const struct points *points, struct point *point);
/* NULL if they are not known. */
const struct locals *point_context_locals(struct point_context *here);
void point_context_free(struct point_context *here);

/* On failure *at is the offset of the mistake. A variable that is optimised out is no failure. */
bool expression_evaluate(struct point_context *here, const char *text, struct operand *out,
			 size_t *at, struct error *error);
/* The piece that holds an operand of this many bits, and in *shift where in it that starts. */
struct place operand_place(const struct point_context *here, const struct operand *operand,
			   uint64_t bits, uint64_t *shift);
/* Where a pointer in this place points, in terms that the kernel can fetch. */
struct place point_context_follow(const struct point_context *here, const struct place *pointer);
