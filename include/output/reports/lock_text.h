/* The parts of --report locks that name things: locks, threads, stacks and deadlocks. */
#pragma once

#include "model/lock.h"

/* "ledger", or the address where there is no name. */
void lock_text_name(struct text *out, const struct lock *lock);
/* "thread 812 worker". */
void lock_text_thread(struct text *out, int32_t tid, const char *comm);
/* The stack of a call, as -k prints it. Only its frames and their two flags are read. */
void lock_text_stack(struct text *out, const struct call *call);
/* A heading, and each member with its stack. */
void lock_text_deadlock(struct text *out, const struct deadlock *deadlock);
