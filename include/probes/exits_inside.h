/*
 * Finds the return instructions of a function, and of those that it ends by jumping to, in any
 * file. A jump that cannot be followed is itself an exit.
 */
#pragma once

#include "probes/exits.h"
#include "probes/point.h"

enum exit_reach {
	REACH_FUNCTION,
	REACH_FILE,
	REACH_LIBRARIES,
};

/* False if the code of the function at entry cannot be read with certainty. */
bool exits_of_function(struct exits *exits, const struct points *points, uint64_t entry,
		       enum exit_reach reach);
/* The same for the function that the loader puts in a slot. False if that cannot be found. */
bool exits_through_slot(struct exits *exits, const struct points *points, uint64_t slot);
/* False if the kernel cannot probe that jump. */
bool exits_add_jump(struct exits *exits, struct image *image, uint64_t address);
/* Whether the function's code can run in a call that has not passed its entry. */
bool exits_are_shared(struct code_file *file, const struct code_extent *function);
