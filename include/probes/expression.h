/*
 * Works out where an ARG of a spec is at one point. The ARG is a C expression such as config->path,
 * or is already in the kernel's fetch notation.
 */
#pragma once

#include "probes/point_context.h"

/* A variable, or the part of one that an expression has reached. */
struct term {
	struct variable variable;
	uint64_t bit_offset;
	uint32_t bits;	/* of a bitfield */
	bool is_raw;	/* in the kernel's notation, and without a type */
	bool is_result; /* just $retval */
	bool at_return; /* it starts from $retval */
	bool is_local;	/* it starts from a parameter or a local */
};

/*
 * Parses text and gives the operand that it stands for. On failure *at is the offset of the mistake
 * in text. A variable that is optimised out is no failure: its place is PLACE_GONE.
 */
bool expression_evaluate(struct point_context *here, const char *text, struct term *out, size_t *at,
			 struct error *error);
/* Turns an operand that is a pointer into what it points at, which has this type. */
void operand_follow(const struct point_context *here, struct term *operand,
		    struct data_type target);
/*
 * Where an operand of this many bits is. A variable may be spread over several places; this is the
 * one that holds the operand, and *shift is the bit at which it starts there.
 */
struct place operand_place(const struct point_context *here, const struct term *operand,
			   uint64_t bits, uint64_t *shift);
