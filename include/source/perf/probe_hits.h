/*
 * Reads the records of uprobes through perf. A uprobe that is on in a tracefs instance sets its
 * breakpoint in every process, while one that perf has opened for some threads sets it only in
 * theirs. The records go into the stream as ring pages, like those of the instance.
 */
#pragma once

#include "source/source.h"

struct hit_event {
	int id;
	const char *filter; /* or NULL */
	/* If set, the event gives no records, and a descriptor of it is handed to this. */
	void (*take_over)(void *context, int fd);
	void *context;
};

/* A source that opens nothing until it gets its first event. */
struct source *probe_hits_create(struct source *thread_events, const struct notes *notes,
				 uint64_t ring_size);
/* Whether this kernel can confine a probe to the targets and, if they are followed, their children.
 */
bool probe_hits_can_confine(struct source *source);

/* Opens an event on all targets, present and future. On failure it is open on none. */
bool probe_hits_open(struct source *source, const struct hit_event *event, struct error *error);
void probe_hits_close(struct source *source, int id);
