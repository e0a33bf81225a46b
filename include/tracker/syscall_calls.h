/* Pairs each thread's syscall entries and exits, from raw_syscalls and the per-call events. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder syscall_decoder;

/*
 * For a thread that goes on to something else while its exec is open. A 32-bit program fires no
 * per-call event, not even for the return of the exec that began it.
 */
void syscall_calls_end_unseen_exec(struct tracker *tracker, struct thread *thread, uint64_t time);
