/* Turns records into calls. It makes no tracefs call, so it runs the same live and in replay. */
#pragma once

#include "calls/call.h"
#include "output/sink.h"
#include "stream/merge.h"

struct tracker;

struct tracker_options {
	struct sink *sink;
	bool descriptors; /* keep descriptor tables, if the stream allows it */
	/* The stream is this machine's, now: addresses may be looked up in its files and kernel. */
	bool live;
	/* Takes what was looked up, for a recording, which delivers it before any record. Or NULL.
	 */
	const struct notes *lookups;
	const char *debuginfo; /* --debuginfo, or NULL */
};

struct tracker *tracker_create(const struct tracker_options *options);
/* What merge_create() needs to feed this tracker. */
struct merge_consumer tracker_consumer(struct tracker *tracker);
/* Ends the calls that are still open, and finishes the sink. */
void tracker_finish(struct tracker *tracker);
void tracker_destroy(struct tracker *tracker);
