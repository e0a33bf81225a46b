/* Splits the file of -o between lines, for --rotate. */
#pragma once

#include "base/numbered.h"
#include "output/output.h"

struct rotation {
	struct output *output;
	struct numbered files;
	uint64_t limit;
	uint64_t written; /* to the newest file */
	bool in_line;
};

/* In place of output_begin(): takes over the writing. An older file is moved aside, or added to. */
bool rotation_begin(struct rotation *rotation, struct output *output, uint64_t limit,
		    uint32_t count, struct error *error);
