/* Works out where an ARG is at one point: a C expression, or the kernel's fetch notation. */
#pragma once

#include "probes/point_context.h"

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

/* On failure *at is the offset of the mistake. A variable that is optimised out is no failure. */
bool expression_evaluate(struct point_context *here, const char *text, struct operand *out,
			 size_t *at, struct error *error);
/* The piece that holds an operand of this many bits, and in *shift where in it that starts. */
struct place operand_place(const struct point_context *here, const struct operand *operand,
			   uint64_t bits, uint64_t *shift);
