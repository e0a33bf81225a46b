/*
 * A source is one of the kernel's tracers: tracefs, BPF or perf. The reader drains each of them,
 * and the session tells each which threads are traced. Neither asks which one it has.
 */
#pragma once

#include <poll.h>

#include "base/error.h"
#include "source/outbox.h"

enum thread_origin {
	ORIGIN_FOUND,	 /* it was running already */
	ORIGIN_LAUNCHED, /* the command, which is held before its execve */
	ORIGIN_ID_ONLY,	 /* no new thread: an id that a traced thread has or may come to have */
};

struct source_thread {
	int32_t kernel_tid;
	int32_t tid; /* these two as our pid namespace has them; unset for ORIGIN_ID_ONLY */
	int32_t pid;
	enum thread_origin origin;
	bool is_selected; /* by a name or a cgroup, so its calls come from BPF where that works */
};

/* Starts as all zeros, and grows through ARRAY_PUSH. */
struct source_threads {
	struct source_thread *items;
	size_t count;
};

struct poll_set {
	struct pollfd *items;
	size_t count;
};

/* To wake the reader costs the target an interrupt, which only a long pause is worth. */
enum pause {
	PAUSE_SHORT,
	PAUSE_LONG, /* a flood must end it */
	PAUSE_IDLE, /* any record may */
};

struct source;

/* All but destroy may be NULL. The first three run in the reader's thread. */
struct source_ops {
	/* Adds the descriptors that are to end such a pause. */
	void (*descriptors)(struct source *source, struct poll_set *set, enum pause pause);
	/* Hands on its records up to this time, and notes any loss. Returns the bytes read. */
	size_t (*drain)(struct source *source, struct outbox *outbox, uint64_t until);
	/* After the last drain: notes the losses and the totals that are still untold. */
	void (*settle)(struct source *source);
	/* Traces these threads from now on. Under --all it is never called. */
	bool (*add)(struct source *source, const struct source_threads *threads,
		    struct error *error);
	/* Stops tracing them, by their kernel ids. */
	bool (*remove)(struct source *source, const struct source_threads *threads,
		       struct error *error);
	void (*destroy)(struct source *source);
};

/* The first member of each source's own struct. */
struct source {
	const struct source_ops *ops;
	uint64_t changed_at; /* when it last began to give the calls of some thread */
};

/* Starts as all zeros. Threads are added in this order, and removed in the opposite one. */
struct sources {
	struct source **items;
	size_t count;
};

/* Takes over a source. NULL is passed over, and gives false. */
bool sources_keep(struct sources *sources, struct source *source);
/* The same, but it goes ahead of the others. */
void sources_keep_first(struct sources *sources, struct source *source);
/* Tells each source of these threads. */
bool sources_add(const struct sources *sources, const struct source_threads *threads,
		 struct error *error);
bool sources_remove(const struct sources *sources, const struct source_threads *threads,
		    struct error *error);
/* The latest time at which one of them did so. */
uint64_t sources_changed_at(const struct sources *sources);
void sources_destroy(struct sources *sources);
/* Appends a thread that is known only by the kernel's id. */
void source_threads_add_id(struct source_threads *threads, int32_t kernel_tid);
