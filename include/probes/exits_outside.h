/* Finds the places in the callers at which calls come back. */
#pragma once

#include "probes/code_set.h"
#include "probes/exits.h"

/* Adds the place after one call. False if no probe can go there. */
bool exits_after_call(struct exits *exits, struct code_file *file, const struct reference *call);
/*
 * Does so for each call of a function, a stub or a slot, and with through_jumps for each call of a
 * function that ends by jumping to it. Returns whether every use of it was such a direct call. It
 * stops when there are limit callers.
 */
bool exits_after_calls(struct exits *exits, struct code_file *file, uint64_t target,
		       bool through_jumps, size_t limit);
/* The same, through jumps, for the calls that a file makes to a name by way of the loader. */
void exits_after_calls_by_name(struct exits *exits, struct code_file *file, const char *name,
			       size_t limit);
