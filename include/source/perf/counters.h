/* The kernel's performance counters for the targets, totalled as perf stat totals them. */
#pragma once

#include "model/config.h"
#include "source/source.h"

/*
 * A source that counts each added thread from then on, and the command from its execve on. It posts
 * the totals at the end: a NOTE_NAMED_COUNTERS if the config names counters, or else a
 * NOTE_COUNTERS. Under -f, later threads and children count too. A named counter that the machine
 * lacks gets a line in remarks. Returns NULL for a name that is wrong.
 */
struct source *counters_create(const struct notes *notes, const struct config *config,
			       struct text *remarks, struct error *error);
/* Counts every process, on each CPU that is online, in place of added threads. */
bool counters_add_machine(struct source *source, struct error *error);
