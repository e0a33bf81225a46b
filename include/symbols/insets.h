/*
 * At a breakpoint the kernel imitates a push, a jump or a call. Any other instruction it steps
 * over, with a second trap, which on a virtual machine costs several times the first. An inset is
 * an instruction of the first kind, which runs whenever a function's entry or return does. x86-64
 * only.
 */
#pragma once

#include "symbols/flow.h"

struct inset {
	uint64_t address;
	uint32_t depth;	  /* how much lower the stack pointer is there */
	uint16_t changed; /* the other registers that differ, by their numbers in instructions */
};

/* False if the function has none, or needs none. */
bool inset_of_entry(const struct image *image, const struct function_flow *flow,
		    struct inset *inset);
/* That of a return instruction is the JNE of the stack protector. */
bool inset_of_return(const struct image *image, const struct function_flow *flow, uint64_t address,
		     struct inset *inset);
