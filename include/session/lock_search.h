/* What a live trace does for --report locks: the kernel's events, and the search for deadlocks. */
#pragma once

#include "base/error.h"
#include "host/deadlocks.h"
#include "model/config.h"
#include "source/tracefs/instance.h"
#include "targets/targets.h"

/* Starts as all zeros, which does nothing. */
struct lock_watch {
	struct deadlock_search search;
	uint64_t next_search;
	bool announces; /* the next deadlock is to be told of at once */
};

/* Turns on what the config needs, if anything, and tells the stream of it. */
bool lock_watch_open(struct lock_watch *watch, const struct config *config,
		     const struct notes *notes, struct instance *instance, struct error *error);
/* Searches the traced processes now, as they may be about to end. */
void lock_watch_search(struct lock_watch *watch, struct targets *targets);
/* Searches them if that is due. Returns a thread of the first deadlock, once; else 0. */
pid_t lock_watch_poll(struct lock_watch *watch, struct targets *targets);
void lock_watch_close(struct lock_watch *watch);
