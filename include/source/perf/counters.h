/* The kernel's performance counters for the targets, totalled as perf stat totals them. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "wire/note.h"

/* The values are stored in recordings. */
enum counter_id {
	COUNTER_TASK_CLOCK, /* in nanoseconds */
	COUNTER_CONTEXT_SWITCHES,
	COUNTER_MIGRATIONS,
	COUNTER_PAGE_FAULTS,
	COUNTER_CYCLES,
	COUNTER_INSTRUCTIONS,
	COUNTER_BRANCHES,
	COUNTER_BRANCH_MISSES,
	COUNTER_CACHE_REFERENCES,
	COUNTER_CACHE_MISSES,
	COUNTER_IDS,
};

/* A NOTE_COUNTERS holds one of these for each counter that the machine has. */
struct note_counter {
	uint32_t id;
	uint32_t reserved;
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns; /* less than enabled_ns if counters had to take turns */
};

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
