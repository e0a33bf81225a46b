/*
 * How to get from the registers at one place in the code to those of its caller. A live run takes
 * this from the file's unwind tables and records it, so that a replay needs no file.
 */
#pragma once

#include <stdint.h>

#include "wire/version.h"

/* Registers go by their DWARF numbers, which are below this. */
#define UNWIND_REGISTERS 32

/* A rule is a program for a stack of numbers. The frame's base is what DWARF calls the CFA. */
enum unwind_action {
	UNWIND_CONSTANT, /* pushes number */
	UNWIND_REGISTER, /* pushes the register plus number */
	UNWIND_BASE,	 /* pushes the frame's base plus number */
	UNWIND_LOAD,	 /* replaces an address with the word there */
	/* These replace the two on top with one. */
	UNWIND_ADD,
	UNWIND_SUBTRACT,
	UNWIND_MULTIPLY,
	UNWIND_AND,
	UNWIND_SHIFT_LEFT,
	UNWIND_AT_LEAST,
	UNWIND_UNKNOWN, /* spoils the value that is being worked out */
	/* These take the value, and empty the stack. */
	UNWIND_SET_BASE,
	UNWIND_SET_REGISTER,
	UNWIND_SET_RETURN,
};

struct unwind_step {
	int64_t number;
	uint32_t action;
	uint32_t reg;
};

enum unwind_kind {
	UNWIND_NONE, /* nothing is known of this place */
	UNWIND_CALL,
	UNWIND_SIGNAL, /* the frame above was interrupted, and made no call */
	UNWIND_OUTERMOST,
	UNWIND_FRAME_POINTER, /* there is no table, but such code always keeps one */
	/* These two hold only if they lead to a place that is an UNWIND_AFTER_CALL. */
	UNWIND_DERIVED, /* the steps come from reading the code */
	UNWIND_CHECKED_POINTER,
	UNWIND_TO_GOROUTINE, /* Go has changed stacks here, and the goroutine has the caller */
	UNWIND_INJECTED,     /* Go has made it look as if the frame above had made a call */
};

enum unwind_flag {
	UNWIND_AFTER_CALL = 1 << 0, /* a function may return here */
	UNWIND_STANDS_IN = 1 << 1,  /* this code never ran: Go puts it on a stack that it leaves */
};

/* The payload of a NOTE_UNWIND_RULE. */
struct unwind_rule {
	uint64_t key; /* stands for the file and the place in it */
	uint16_t kind;
	uint8_t word;  /* 4 for 32-bit code, else 8 */
	uint8_t flags; /* enum unwind_flag */
	uint32_t count;
	struct unwind_step steps[];
};

STORED_SIZE(struct unwind_step, 16);
STORED_SIZE(struct unwind_rule, 16);
