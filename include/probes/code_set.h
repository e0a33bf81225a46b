/* What has been read of the machine code of programs and libraries. */
#pragma once

#include "symbols/calls.h"
#include "symbols/copies.h"

struct code_file {
	struct image *image;
	struct flows flows;
	struct call_index calls;
	/* The calls of setjmp and its like, once has_second_returns. */
	struct reference *second_returns;
	size_t second_return_count;
	bool has_second_returns;
	struct map providers; /* the image that fills each slot, once it has been looked for */
	struct code_reads reads;
	struct map probed; /* the addresses that have been given breakpoints */
};

/* Starts as all zeros. */
struct code_set {
	struct map files;
};

/* Reads nothing yet. The result lasts as long as the set. */
struct code_file *code_set_file(struct code_set *set, struct image *image);
void code_set_free(struct code_set *set);
