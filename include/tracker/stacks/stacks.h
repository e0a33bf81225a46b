/* Decodes the kernel's stack records into the frames of the call that they follow. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder stacks_decoder;

/* Gives a syscall that has no frames yet those of a CAPTURED_CALLERS piece. */
void stacks_add_callers(struct tracker *tracker, struct call *call, struct span callers);
