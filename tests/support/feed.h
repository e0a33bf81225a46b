/* Feeds a tracker with notes and records, for what no kernel at hand can be made to write. */
#pragma once

#include "stream/merge.h"
#include "wire/note.h"

/* Every event here has three longs after the common fields. */
struct feed_event {
	uint16_t id;
	uint8_t flags;
	int32_t running;
	int64_t fields[3];
};

void feed_note(struct merge_consumer to, enum note_type type, const void *payload, size_t size);
/* Begins a trace of one thread. */
void feed_start(struct merge_consumer to, uint32_t start_flags, int32_t tid);
void feed_format(struct merge_consumer to, const char *system, const char *name, int id,
		 const char *const fields[3]);
void feed_event(struct merge_consumer to, uint64_t time, struct feed_event event);
