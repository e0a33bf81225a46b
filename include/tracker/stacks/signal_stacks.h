/* Keeps the stack at which a signal arrives, and what faulted, until the signal is told. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder signal_stacks_decoder;

/* Takes the pieces of a CAPTURED_SIGNAL_STACK. */
void signal_stacks_take(struct tracker *tracker, struct thread *thread, int signal,
			struct span pieces);
/* Adds what was kept for this signal, once. It is valid until the thread's next signal. */
void signal_stacks_add(struct tracker *tracker, struct thread *thread, struct signal_event *event);
