/* Learns of the targets' forks and executable mappings from perf, which tracefs does not tell. */
#pragma once

#include "source/source.h"

enum sideband_flag {
	SIDEBAND_FOLLOW = 1 << 0,    /* child processes too */
	SIDEBAND_MAPPINGS = 1 << 1,  /* post what user stacks need */
	SIDEBAND_LOCAL_IDS = 1 << 2, /* post a NOTE_LOCAL_ID for each fork */
};

/*
 * A source that posts notes, each at its own time, for the threads that are added and all that they
 * create. Their present mappings are posted even if perf refuses, which is the only failure.
 */
struct source *sideband_create(const struct notes *notes, unsigned flags);
/* Watches every process, in place of added threads. */
bool sideband_watch_machine(struct source *source, struct error *error);
