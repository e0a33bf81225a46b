/* The kernel's performance counters for the targets, totalled as perf stat totals them. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "wire/note.h"

struct counters;

/* With follow, threads and children that are born later count too. */
struct counters *counters_create(bool follow);
/* Counts a command that is still held, from its execve on. */
bool counters_add_command(struct counters *counters, pid_t pid, struct error *error);
/* Counts a thread from now on. One that has exited is no error. */
bool counters_add_thread(struct counters *counters, pid_t tid, struct error *error);
/* Counts every process, on each CPU that is online. */
bool counters_add_machine(struct counters *counters, struct error *error);
/* Posts the totals so far as a NOTE_COUNTERS. */
void counters_post(const struct counters *counters, const struct notes *notes);
/* Takes NULL too. */
void counters_destroy(struct counters *counters);
