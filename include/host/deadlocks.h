/*
 * Searches running processes for deadlocks of pthread mutexes. The owner that a wait began with may
 * have changed since, so this goes by /proc and the mutexes as they are now, and not by the stream.
 */
#pragma once

#include "host/holders.h"
#include "host/proc.h"

/* Set notes, and leave the rest zero. */
struct deadlock_search {
	const struct notes *notes;
	struct holders holders;
	struct map told; /* the sleepers of the last search */
};

/*
 * Looks at every thread of these processes. Posts a NOTE_MUTEX_WAIT for each that has gone to sleep
 * on a mutex since the last search, a NOTE_UNLOCKED for each deadlock that has ended, and a
 * NOTE_DEADLOCK for each new one. Returns a thread of a new one, or 0.
 */
pid_t deadlocks_search(struct deadlock_search *search, const struct ids *pids);
void deadlocks_free(struct deadlock_search *search);
