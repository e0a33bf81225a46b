/* The kernel's performance counters for the targets, totalled as perf stat totals them. */
#pragma once

#include "source/source.h"

/*
 * A source that counts each added thread from then on, and the command from its execve on. It posts
 * the totals as a NOTE_COUNTERS at the end. With follow, later threads and children count too.
 */
struct source *counters_create(const struct notes *notes, bool follow);
/* Counts every process, on each CPU that is online, in place of added threads. */
bool counters_add_machine(struct source *source, struct error *error);
