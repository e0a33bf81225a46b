/* Reads the machine code of a program, an instruction at a time. */
#pragma once

#include "symbols/image.h"

/* The executable segment that holds an address, or NULL if it is outside the code. */
const struct segment *code_segment(const struct image *image, uint64_t address);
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
/* Whether the next instruction may run after this one. */
bool code_goes_on(const struct instruction *instruction);
