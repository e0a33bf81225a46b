/* Reads the machine code of a program, to find where probes can safely go. */
#pragma once

#include "symbols/image.h"

/* NULL outside its code. */
const struct segment *code_segment(const struct image *image, uint64_t address);
/* Whether an instruction that can be probed starts at address, within function if that is known. */
bool code_check(struct image *image, const struct symbol *function, uint64_t address,
		struct error *error);
/* The functions that an IFUNC may pick. Returns how many there are; the caller frees *out. */
size_t code_implementations(struct image *image, const struct symbol *indirect, uint64_t **out);

struct code_exit {
	uint64_t address;
	bool tail; /* a jump to code that is not known, in place of a return */
};

struct code_exits {
	struct code_exit *items;
	size_t count;
	bool calls;	 /* other code runs before it returns */
	bool incomplete; /* it may end in other ways than these returns */
};

/*
 * Finds the instructions that end a function, with those of the functions that it ends by jumping
 * to if follow is set. False if its code cannot be read with certainty. Free out->items either way.
 */
bool code_find_exits(struct image *image, const struct symbol *function, bool follow,
		     struct code_exits *out);
