/*
 * Names locks and their holders for the other decoders. A live run looks them up and puts the
 * answers in the recording, where a replay finds them.
 */
#pragma once

#include "model/lock.h"
#include "model/mutex.h"
#include "tracker/decoder.h"

extern const struct decoder lock_names_decoder;

/*
 * The variable at this address of a process, or of the kernel if pid is 0. It lives as long as the
 * tracker. NULL if there is none.
 */
const char *lock_names_variable(struct tracker *tracker, int32_t pid, uint64_t address);
/* Fills in the holder of the mutex that the thread waits for, if owner stands for a thread. */
void lock_names_holder(struct tracker *tracker, const struct thread *waiter,
		       struct mutex_owner owner, struct lock *lock);
