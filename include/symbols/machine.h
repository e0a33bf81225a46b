/* A processor's registers, calling convention and instructions, as far as probes need them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum instruction_kind {
	INSTRUCTION_OTHER,
	INSTRUCTION_RETURN,
	INSTRUCTION_CALL,
	INSTRUCTION_JUMP,	   /* to target */
	INSTRUCTION_BRANCH,	   /* to target, perhaps */
	INSTRUCTION_JUMP_IMPORTED, /* through a slot that the loader fills */
	INSTRUCTION_JUMP_COMPUTED,
	INSTRUCTION_ADDRESS, /* loads the address target */
};

struct instruction {
	enum instruction_kind kind;
	unsigned length;
	uint64_t target;
	bool unprobeable;	/* the kernel refuses it, or would run it wrongly */
	bool only_loads_vector; /* it is such a one, and changes only a vector register */
	bool uses_slot;		/* a call or a load by way of the word at target */
	bool reads_target;	/* it takes the bytes there as data */
	bool is_padding;	/* of the kinds that fill the room between pieces of code */
	bool traps;		/* the next instruction does not run after it */
	bool is_indexed;	/* it has an operand in an array */
	/* Registers by their number plus 1, or 0: */
	uint8_t jumps_through;
	uint8_t adds_into; /* gets the sum of two registers */
	uint8_t moves_into, moves_from;
};

/* Registers are in the kernel's fetch notation. */
struct machine {
	unsigned elf; /* EM_... */
	unsigned word;
	const char *sp;
	const char *ip;
	const char *result;
	const char *return_address; /* at a function's first instruction */
	const char *returned_to;    /* where that address still is just after the return, or NULL */
	const char *call_bytes;	    /* the last four of the call, by way of return_address */
	unsigned pushed;	    /* by a call */
	unsigned popped_max;	    /* by a return */
	const char *arguments[9];   /* NULL past the last */
	const char *go_arguments[10];
	const char *goroutine; /* where Go has the running one, or NULL */
	const char *dwarf[32]; /* by DWARF's number */
	/* False if the bytes are not a whole instruction. */
	bool (*decode)(const uint8_t *code, size_t size, uint64_t address, struct instruction *out);
};

/* NULL if it is not one that this kernel can probe. */
const struct machine *machine_for_elf(unsigned elf);
const struct machine *machine_native(void);

bool x86_64_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out);
bool aarch64_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out);
bool i386_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out);
