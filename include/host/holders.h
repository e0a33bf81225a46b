/* Finds the thread that the owner in a mutex stands for, in whatever pid namespace it runs. */
#pragma once

#include <sys/types.h>

#include "base/map.h"
#include "model/mutex.h"

/* Starts as all zeros. It remembers ids, and checks each again before it is used. */
struct holders {
	struct map by_inner_id;
};

enum holder_answer {
	HOLDER_FOUND,
	HOLDER_NOT_FOUND, /* in a process that has our ids, or that has gone */
	HOLDER_ELSEWHERE, /* not found, and the id does not mean what it would mean to us */
};

/* For the mutex at address in the process of thread waiter. Sets *holder if it is found. */
enum holder_answer holders_find(struct holders *holders, pid_t waiter, uint64_t address,
				struct mutex_owner owner, pid_t *holder);
void holders_free(struct holders *holders);
