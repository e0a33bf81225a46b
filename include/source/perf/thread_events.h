/*
 * The life cycle of all that perf opens on threads: uprobes, samples, counters, watchpoints and
 * mappings. Each is a row. This source sees to it that every traced thread has every row once,
 * whether it is added, born or runs a new program, and that a thread which is removed has none.
 */
#pragma once

#include "model/voice.h"
#include "source/perf/event_row.h"

struct thread_events_options {
	bool follow;   /* threads and children inherit the rows */
	bool everyone; /* rows are opened on the machine, and not on threads */
	/* Whether the command still waits for its exec. */
	bool (*is_held)(void *context);
	void *context;
	struct voice voice;
};

/* It must outlive the rows. */
struct source *thread_events_create(const struct thread_events_options *options);
bool thread_events_follow(const struct source *source);

/* Opens a row on all threads, present and future. On failure it is open on none. */
bool thread_events_open(struct source *source, struct event_row *row, struct error *error);
/* Opens it at this address on the threads of a process that lack it there, and counts them. */
bool thread_events_open_at(struct source *source, struct event_row *row, pid_t pid,
			   uint64_t address, size_t *opened, struct error *error);
/* A row that is not open is passed over. */
void thread_events_close(struct source *source, struct event_row *row);
/* Calls the row's begun() for each process again. */
void thread_events_revisit(struct source *source, const struct event_row *row);
/* The trace begins, or is over. After that nothing is opened any more. */
void thread_events_switch(struct source *source, bool on);

/* These pass on what the stream has shown, with its time. A parent of 0 is not known. */
void thread_events_see_thread(struct source *source, const struct source_thread *thread,
			      pid_t parent, uint64_t time);
/* The process has dropped its old program, and with it the rows that are removed on exec. */
void thread_events_see_exec(struct source *source, pid_t pid, uint64_t time);
/* A thread that execs takes the ids of its leader. */
void thread_events_rename(struct source *source, pid_t tid, const struct source_thread *leader);
/* The kernel has closed the thread's events at an exec. They are opened again, and the gap told. */
void thread_events_renew(struct source *source, pid_t tid, uint64_t time);
void thread_events_see_end(struct source *source, pid_t tid);
