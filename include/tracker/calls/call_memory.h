/* Gives syscalls the memory that was captured for them: in their events, or through notes. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder call_memory_decoder;

/* Adds the pieces of an entry or an exit to the thread's open syscall. */
void call_memory_add_pieces(struct tracker *tracker, struct thread *thread, struct span pieces);
/* For the execve that starts the command: adds what systrail passed to it. */
void call_memory_add_launch(struct tracker *tracker, struct call *call);
/* Adds an input that was read at exit, if it is needed and the call cannot have replaced it. */
void call_memory_add_late(struct tracker *tracker, struct call *call, uint64_t address,
			  struct span bytes, uint32_t flags);
