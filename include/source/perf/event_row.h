/* One perf event that is wanted on the traced threads, and the places where it is open. */
#pragma once

#include "source/perf/perf_rings.h"

enum row_flag {
	/* A thread may have it twice, as the reader copes with that. So it never has a gap. */
	ROW_MAY_DOUBLE = 1 << 0,
	ROW_FROM_EXEC = 1 << 1,	 /* in a command that is held, it begins with the exec */
	ROW_WHILE_ON = 1 << 2,	 /* it is off until the trace begins */
	ROW_NEVER_ON = 1 << 3,	 /* it only makes the kernel set breakpoints */
	ROW_DISPENSABLE = 1 << 4 /* a failure is worth a message, but the trace goes on */
};

/* What sets one kind of event apart. The functions get the row's context; all but one may be NULL.
 */
struct row_kind {
	const char *plural; /* "samples", or NULL if the user has not asked for it */
	unsigned flags;
	/* Words the failure that errno has, and returns false; or true to do without. Required. */
	bool (*refused)(void *context, struct error *error);
	/* The address to watch in this thread, or 0 to leave it out. */
	uint64_t (*aim)(void *context, const struct source_thread *thread);
	/* Sees each new descriptor before it is on. A failure leaves errno set. */
	bool (*opened)(void *context, int fd);
	/* Sees each descriptor once, when it has gone off for good. */
	void (*ended)(void *context, int fd);
	/* It has been opened in a process, or with a pid of -1 in all. */
	void (*begun)(void *context, pid_t pid);
};

/* The row's event on one thread, and on those that have inherited it from there. */
struct opening {
	struct event_row *row;
	int *fds; /* one for each CPU if there are rings */
	size_t fd_count;
	uint64_t since; /* 0 if the thread was held until then */
	uint64_t address;
	size_t holders; /* threads that are known to have it */
	bool from_exec;
	bool is_retired;
};

/* Its kind fills in the first four, and keeps it in place while it is open. */
struct event_row {
	const struct row_kind *kind;
	void *context;
	struct perf_event_attr attributes;
	struct perf_rings *rings; /* NULL if it gives no records */

	struct opening **openings;
	size_t count;
	size_t count_when_pruned;
	uint64_t afresh_at; /* no thread that lived then has it from an earlier opening */
};

/* Opens it on a thread, or with a tid of -1 on the machine. One that has gone is no failure. */
struct opening *event_row_open(struct event_row *row, const struct source_thread *thread,
			       uint64_t address, bool trace_is_on, struct error *error);
/* Turns on what has waited for the trace to begin. */
void event_row_start(const struct event_row *row);
/* Turns it off for good. Its breakpoints stay until it is closed. */
void event_row_stop(const struct event_row *row);
/* Closes the openings that are retired. No thread may hold them. */
void event_row_close_retired(struct event_row *row, bool was_stopped);
/* Now and then closes the openings whose threads have all ended. */
void event_row_prune(struct event_row *row);
