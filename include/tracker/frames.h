/*
 * Names code addresses for the other decoders. A live run looks each up once and puts the answer
 * in the recording, where a replay finds it. A frame lives as long as the tracker.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder frames_decoder;

/*
 * Names an address of the kernel. Never NULL, but its function may be. Pass returns_here for a
 * return address, whose call is the instruction before it.
 */
const struct frame *frames_kernel(struct tracker *tracker, uint64_t address, bool returns_here);
/* The same in a process. NULL outside executable memory, where a walk without frame pointers leads.
 */
const struct frame *frames_user(struct tracker *tracker, int32_t pid, uint64_t address,
				bool returns_here);
/* Whether a kernel function is part of tracing itself. */
bool frames_is_machinery(const char *function);
