/* Steps from one frame of a copied user stack to the next, by the rules of wire/unwind_rule.h. */
#pragma once

#include "model/memory.h"
#include "wire/abi.h"
#include "wire/unwind_rule.h"

struct image;

struct unwind_state {
	enum abi abi;
	const struct memory *stack;
	uint64_t pc;
	uint64_t registers[UNWIND_REGISTERS];
	uint32_t known; /* a bit for each */
};

/* The program counter and the stack pointer among a kernel's saved registers, by index. */
unsigned unwind_saved_pc(enum abi native);
unsigned unwind_saved_sp(enum abi native);
/* Starts at the registers of a CAPTURED_REGISTERS piece, for code of this ABI. */
struct unwind_state unwind_begin(enum abi abi, const uint64_t *saved, uint64_t known,
				 const struct memory *stack);
/* Moves to the caller, whose pc is 0 above the outermost frame. False if it cannot be told. */
bool unwind_step(struct unwind_state *state, const struct unwind_rule *rule);
/* The same from the first instruction of a function. */
bool unwind_step_from_entry(struct unwind_state *state);
uint64_t unwind_sp(const struct unwind_state *state);
/* Goes on at another stack, of whose registers only these two are known. */
void unwind_move(struct unwind_state *state, uint64_t sp, uint64_t pc);
/* Whether a step by this rule holds only if it leads to an UNWIND_AFTER_CALL. */
bool unwind_needs_check(const struct unwind_rule *rule);

/*
 * The rule at an address of the image, with no key, for the caller to free. Never NULL. With
 * returns_here, the address follows a call that is in progress.
 */
struct unwind_rule *image_unwind_rule(struct image *image, uint64_t address, bool returns_here);
