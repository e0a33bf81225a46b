/* Turns the registers and the copy of a stack that a capture took into the frames of a call. */
#pragma once

#include "tracker/decoder.h"

/*
 * Adds the frames that the pieces hold, if any. With past, the thread stands just after the
 * instruction that is meant, as in a syscall.
 */
void unwinding_add_frames(struct tracker *tracker, struct call *call, struct span pieces,
			  bool past);
/* The program counter among the pieces, or 0. */
uint64_t unwinding_pc(const struct tracker *tracker, struct span pieces);
