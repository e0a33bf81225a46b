/* Gives syscalls the memory that was captured for them, by systrail's probes or through notes. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder capture_decoder;

/*
 * Gives the thread's syscall, which has just been opened, what was captured ahead of its entry
 * record. For the execve that starts the command, that includes what systrail passed to it.
 */
void captures_claim(struct tracker *tracker, struct thread *thread);
/* Whether an input that was read at exit is still needed, and the call cannot have replaced it. */
bool captures_late_input_holds(const struct call *call, uint64_t address, size_t size);
