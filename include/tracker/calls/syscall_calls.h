/* Pairs each thread's syscall entries and exits. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder syscall_decoder;

/* Opens a call of a checkpoint, at the note's time. Once it is filled in, it must be shown. */
struct call *syscall_calls_reopen(struct tracker *tracker, struct thread *thread, int32_t nr,
				  const uint64_t *args, const struct record *note);
/* Tells the sink that the thread's open syscall has begun. */
void syscall_calls_show(struct tracker *tracker, struct thread *thread);
