/* Feeds a tracker with notes and records, for what no kernel at hand can be made to write. */
#pragma once

#include "stream/adapters.h"
#include "tracker/tracker.h"
#include "wire/note.h"

/* Every event here has three longs after the common fields. */
struct feed_event {
	uint16_t id;
	uint8_t flags;
	int32_t running;
	int64_t fields[3];
};

/* A tracker behind the adapters. */
struct fed_tracker {
	struct tracker *tracker;
	struct adapters *adapters;
	struct record_sink to;
};

struct fed_tracker feed_open(struct sink *sink);
/* Ends the stream, and frees all but the sink. */
void feed_close(struct fed_tracker fed);
void feed_note(struct record_sink to, enum note_type type, const void *payload, size_t size);
/* Begins a trace of one thread. */
void feed_start(struct record_sink to, uint32_t start_flags, int32_t tid);
void feed_format(struct record_sink to, const char *system, const char *name, int id,
		 const char *const fields[3]);
void feed_event(struct record_sink to, uint64_t time, struct feed_event event);
