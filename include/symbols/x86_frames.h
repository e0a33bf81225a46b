/*
 * Works out the frame of x86-64 code that has no unwind table. It follows the instructions to a
 * return, and keeps track of what they do to the stack on the way.
 */
#pragma once

#include <stdbool.h>

#include "base/span.h"
#include "base/text.h"

/* From the least sure to the surest. */
enum frame_finding {
	FRAME_UNKNOWN,
	FRAME_IF_TAIL_JUMP, /* it holds if a jump through a register leaves the function */
	FRAME_BY_POINTER,
	FRAME_RETURNS,
};

struct code_window {
	struct span bytes;
	uint64_t address;
};

/* Adds the steps of a rule, for the two findings that have any. */
enum frame_finding x86_frame_derive(struct text *steps, struct code_window code, uint64_t address,
				    bool returns_here);
/*
 * For code that keeps frame pointers: whether its function has yet to set its own at the start of
 * the window, or has given it up. If so, adds the steps.
 */
bool x86_frame_is_absent(struct text *steps, struct code_window code);
/* Whether the function at start has set its frame pointer by the time that it reaches address. */
bool x86_frame_has_pointer(struct code_window code, uint64_t start, uint64_t address);
