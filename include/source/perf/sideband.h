/* Learns of the targets' forks and executable mappings from perf, which tracefs does not tell. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "wire/note.h"

struct sideband;

enum sideband_flag {
	SIDEBAND_FOLLOW = 1 << 0,    /* child processes too */
	SIDEBAND_MAPPINGS = 1 << 1,  /* post what user stacks need */
	SIDEBAND_LOCAL_IDS = 1 << 2, /* post a NOTE_LOCAL_ID for each fork */
};

struct sideband *sideband_create(const struct notes *notes, unsigned flags);
/*
 * Watches a thread, by its local ids, and all that it creates from now on; a tid of -1 watches the
 * machine. The present mappings are posted even if perf refuses, which is the only failure.
 */
bool sideband_watch(struct sideband *sideband, pid_t pid, pid_t tid, struct error *error);
/* Posts what has happened so far, each note at its own time. Any thread may call it. */
void sideband_drain(struct sideband *sideband);
void sideband_destroy(struct sideband *sideband);
