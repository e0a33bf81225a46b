/*
 * Reads the records of uprobes through perf. A uprobe that is on in a tracefs instance sets its
 * breakpoint in every process, while one that perf has opened for some threads sets it only in
 * theirs. The records go into the stream as ring pages, like those of the instance.
 */
#pragma once

#include <sys/types.h>

#include "source/source.h"

struct probe_hits_options {
	const struct notes *notes;
	bool follow;
	uint64_t ring_size;
	/* All threads that are traced at the moment, with their kernel ids, for the caller to free.
	 */
	struct source_threads (*threads)(void *context);
	void *context;
};

struct hit_event {
	int id;
	const char *filter; /* or NULL */
	/* If set, the event gives no records, and one of its descriptors is handed to this. */
	void (*take_over)(void *context, int fd);
	void *context;
};

/* A source that opens nothing until it gets its first event. */
struct source *probe_hits_create(const struct probe_hits_options *options);
/* Whether this kernel can confine a probe to the targets and, if they are followed, their children.
 */
bool probe_hits_can_confine(struct source *source);

/* Opens an event on all targets, present and future. On failure it is open on none. */
bool probe_hits_open(struct source *source, const struct hit_event *event, struct error *error);
void probe_hits_close(struct source *source, int id);
/* Events give records only while the source is on, which at first it is not. */
void probe_hits_switch(struct source *source, bool on);
/* A thread that was born before its parent had the events gets them now. */
bool probe_hits_see_birth(struct source *source, const struct source_thread *thread, pid_t parent,
			  uint64_t time, struct error *error);
/* Opens the events again on a thread for which the kernel has closed them. */
bool probe_hits_renew(struct source *source, const struct source_thread *thread,
		      struct error *error);
/* Whether any event is open. */
bool probe_hits_in_use(const struct source *source);
