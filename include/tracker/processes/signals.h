/* Signals as they are delivered, and what they say about a process's end. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder signal_decoder;

/* Shows the signal that was held back for the thread's syscall to end, if there is one. */
void signals_release(struct tracker *tracker, struct thread *thread, const struct record *record);
/* Shows the signal that killed the thread's process, unless it has been shown. */
void signals_tell_fatal(struct tracker *tracker, struct thread *thread, int signal,
			const struct record *record);
