/* Turns stack records into the frames of calls, and names addresses for other decoders. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder stacks_decoder;

/*
 * Names an address of the kernel, alike live and in replay. Never NULL, but the function may be.
 * Pass returns_here for a return address, whose call is the instruction before it.
 */
const struct frame *stacks_kernel_frame(struct tracker *tracker, uint64_t address,
					bool returns_here);
/* Whether a kernel function is part of tracing itself. */
bool stacks_is_machinery(const char *function);
