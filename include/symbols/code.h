/*
 * Reads the machine code of a program, to find where probes can safely go. A probe in the middle of
 * an instruction would crash the program, and the kernel does not check for that.
 */
#pragma once

#include "symbols/image.h"

/* The executable segment that holds an address, or NULL if it is outside the code. */
const struct segment *code_segment(const struct image *image, uint64_t address);
/*
 * Checks that an instruction starts at address, and that the kernel can probe it. function is the
 * one around it, or NULL if that is not known. If not, the error names the nearest addresses that
 * would do.
 */
bool code_check(struct image *image, const struct symbol *function, uint64_t address,
		struct error *error);
/*
 * Finds the functions that an IFUNC (a symbol whose code is chosen at load time, as memcpy's is)
 * may pick. *has_choice says that the first is the one that systrail's own process got. Returns how
 * many there are; the caller frees *out.
 */
size_t code_implementations(struct image *image, const struct symbol *indirect, uint64_t **out,
			    bool *has_choice);
/*
 * How many bytes into a function its probe must go. That is past vector instructions, which cannot
 * be probed, and past Go's check of the stack, after which the function may begin again.
 */
uint64_t code_entry_delay(struct image *image, uint64_t entry);
/* False if there is no whole instruction at this address. */
bool code_decode(const struct image *image, uint64_t address, struct instruction *out);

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
