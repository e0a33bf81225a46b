/* Pairs each thread's syscall entries and exits, from raw_syscalls and the per-call events. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder syscall_decoder;

/*
 * For a thread that goes on to something else while its exec is open. A 32-bit program fires no
 * per-call event, not even for the return of the exec that began it.
 */
void syscall_calls_end_unseen_exec(struct tracker *tracker, struct thread *thread, uint64_t time);
/* Opens a call of a checkpoint, at the note's time. Once it is filled in, it must be shown. */
struct call *syscall_calls_reopen(struct tracker *tracker, struct thread *thread, int32_t nr,
				  const uint64_t *args, const struct record *note);
/* Tells the sink that the thread's open syscall has begun. */
void syscall_calls_show(struct tracker *tracker, struct thread *thread);
