/*
 * Names code addresses for the other decoders. A live run looks each up once and puts the answer
 * in the recording, where a replay finds it. A frame lives as long as the tracker.
 */
#pragma once

#include "tracker/decoder.h"

struct unwind_rule;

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
/* The one frame that is equal to this of an interpreter. */
const struct frame *frames_interpreted(struct tracker *tracker, struct frame frame);
/* False if the file that has data at this address is known to be no CPython of this version. */
bool frames_may_be_python(struct tracker *tracker, int32_t pid, uint64_t address, uint64_t version);
/* The frame of an address at which there is no code. */
const struct frame *frames_nowhere(struct tracker *tracker, uint64_t address);
/* The frame of the function that this one is inlined into; NULL if it is not inlined. */
const struct frame *frames_around(struct tracker *tracker, const struct frame *frame);
/* What stands for a frame in a recording, and the frame that has this key; or NULL. */
uint64_t frames_key(const struct frame *frame);
const struct frame *frames_by_key(struct tracker *tracker, uint64_t key);
/* How to unwind from an address of a process; NULL outside its code. */
const struct unwind_rule *frames_rule(struct tracker *tracker, int32_t pid, uint64_t address,
				      bool returns_here);
/* The inode of the file whose code the process has mapped from this very address on, or 0. */
uint64_t frames_inode_at(struct tracker *tracker, int32_t pid, uint64_t address);
/* Whether a kernel function is part of tracing itself. */
bool frames_is_machinery(const char *function);
