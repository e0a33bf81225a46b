/*
 * An output is what an argument points at when its function returns. tracefs has forgotten the
 * argument by then, so a BPF program keeps the registers of the entry, and follows a recipe.
 */
#pragma once

#include <stdint.h>

#define OUTPUT_DEPTH 4
#define OUTPUTS_MAX 4
#define OUTPUT_RECIPES_MAX 128
#define OUTPUT_SIZE_MAX 65536
/* Of the plain text of TLS, which a program may hand over in one piece. */
#define OUTPUT_DUMP_MAX (16 << 20)

/* Registers go by their place in struct pt_regs. */
enum output_base {
	OUTPUT_CONSTANT, /* the last offset alone */
	OUTPUT_ENTRY_REGISTER,
	OUTPUT_RETURN_REGISTER,
};

/* A base, through depth pointers at these offsets, plus the last offset. */
struct output_path {
	uint8_t base;
	uint8_t reg;
	uint8_t depth;
	uint8_t size; /* of a number at the end */
	int32_t offsets[OUTPUT_DEPTH + 1];
};

/* It has length times scale bytes, of which limit are copied at most. */
struct output_read {
	struct output_path address, length, scale;
	uint32_t limit;
};

struct output_recipe {
	uint8_t count;
	uint8_t stack_register;
	uint8_t goroutine_register; /* or 0 */
	uint8_t unused;
	struct output_read reads[OUTPUTS_MAX];
};

/* What the program is told of a hit: the number of the recipe, and these. */
enum output_hit {
	OUTPUT_AT_RETURN = 1 << 16,
	OUTPUT_IN_CALLER = 1 << 17, /* the return address is not on the stack */
};

/* Above those: by how many words the stack pointer is below the frame. */
#define OUTPUT_DEPTH_SHIFT 18
