/* Turns the registers and the copy of a stack that a capture took into the frames of a call. */
#pragma once

#include "tracker/decoder.h"

/* Where the thread stands, beside the instruction that is meant. */
enum stance {
	STANDS_AT,
	STANDS_PAST,	   /* just after it, as in a syscall */
	STANDS_AS_ENTERED, /* past it if a syscall led into the kernel, and else at it */
	STANDS_ASTRAY,	   /* it has jumped to where there is no code */
};

/* Adds the frames that the pieces hold, if any. */
void unwinding_add_frames(struct tracker *tracker, struct call *call, struct span pieces,
			  enum stance stance);
/* The program counter among the pieces, or 0. */
uint64_t unwinding_pc(const struct tracker *tracker, struct span pieces);

/* Forgets the trail of the last stack, and has that of the next one kept. */
void unwinding_keep_trail(struct tracker *tracker);
/* Appends pieces that give the same frames, and have nothing else of the thread's. */
void unwinding_put_trail(const struct tracker *tracker, struct text *pieces);
