/* Learns of the targets' forks and executable mappings from perf, which tracefs does not tell. */
#pragma once

#include "source/source.h"

enum sideband_flag {
	SIDEBAND_FOLLOW = 1 << 0,    /* child processes too */
	SIDEBAND_MAPPINGS = 1 << 1,  /* post what user stacks need */
	SIDEBAND_LOCAL_IDS = 1 << 2, /* post a NOTE_LOCAL_ID for each fork */
	SIDEBAND_ASLEEP = 1 << 3,    /* pass over the threads that are added, until it is woken */
};

/*
 * A source that posts notes, each at its own time, for the threads that are added and all that they
 * create. Their present mappings are posted even if perf refuses, which is the only failure.
 */
struct source *sideband_create(const struct notes *notes, unsigned flags);
/* Watches every process, in place of added threads. */
bool sideband_watch_machine(struct source *source, struct error *error);
/* Returns whether it was asleep. The threads that it has passed over must then be added again. */
bool sideband_wake(struct source *source);
