/*
 * Finds functions that their own program copies. The kernel knows a breakpoint by its place in the
 * file, so in the copy it is a plain trap, which kills the program.
 */
#pragma once

#include "symbols/calls.h"

/* Four bytes of code that may be the distance to other code. */
struct code_read {
	uint64_t address;
	uint64_t target;
};

/* Starts as all zeros. Free the items. */
struct code_reads {
	struct code_read *items; /* by target */
	size_t count;
	bool is_read;
};

/* Whether the function around an address is seen to be read as data, or passed to memcpy(). */
bool code_is_copied(struct code_reads *reads, struct flows *flows, struct call_index *calls,
		    uint64_t address);
