/* Learns from perf what tracefs does not tell of the targets' forks, execs and mappings. */
#pragma once

#include <sys/types.h>

#include "source/source.h"

enum sideband_flag {
	SIDEBAND_EXECS = 1 << 0,     /* those at which the kernel closes a thread's events */
	SIDEBAND_MAPPINGS = 1 << 1,  /* post what user stacks need */
	SIDEBAND_LOCAL_IDS = 1 << 2, /* post a NOTE_LOCAL_ID for each fork */
};

/* A source that opens nothing until something is wanted of it. */
struct source *sideband_create(struct source *thread_events, const struct notes *notes);
/*
 * From now on it posts these notes too, each at its own time. If perf refuses, that is said, and
 * the present mappings are posted all the same. Returns the flags that are new.
 */
unsigned sideband_want(struct source *source, unsigned flags);
/* Posts the present mappings of all targets, if mappings are wanted. */
void sideband_seed(struct source *source);
/* The stream has shown an exec. If the kernel closed the thread's events there, they are renewed.
 */
void sideband_see_exec(struct source *source, pid_t pid, uint64_t time);
void sideband_see_end(struct source *source, pid_t tid);
