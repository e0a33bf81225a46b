/* The kernel's performance counters for the targets, totalled as perf stat totals them. */
#pragma once

#include "model/config.h"
#include "source/source.h"

/*
 * A source that counts while a thread is traced, and the command from its execve on. It posts the
 * totals at the end: a NOTE_NAMED_COUNTERS if there are names, or else a NOTE_COUNTERS. A named
 * counter that the machine lacks gets a line in remarks. Returns NULL for a name that is wrong.
 */
struct source *counters_create(struct source *thread_events, const struct notes *notes,
			       const struct words *names, struct text *remarks,
			       struct error *error);
