/* One item of the time-ordered stream, live or replayed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/span.h"
#include "wire/event.h"

/* Where every record of tracefs holds its format's id and the running thread. */
#define COMMON_TYPE_OFFSET 0
#define COMMON_PID_OFFSET 4

enum record_kind {
	RECORD_TRACEFS, /* data is a kernel record of at least 8 bytes, from common_type on */
	RECORD_NOTE,	/* data is the payload of a note; value is its enum note_type */
	/*
	 * data is a record of wire/capture.h, with its head. From the merge, it may be an event
	 * too, and value is a time before which nothing else comes.
	 */
	RECORD_CAPTURE,
	RECORD_EVENT, /* data is a whole event of wire/event.h */
	/* Only ahead of the adapters: value records were lost before this time; 0 if uncounted. */
	RECORD_LOST,
};

/*
 * The data is not to be trusted: it can come from a damaged file. Only that of a capture or an
 * event is aligned.
 */
struct record {
	uint64_t time;
	const uint8_t *data;
	uint64_t value;
	uint32_t size;
	uint16_t cpu;
	uint8_t kind;
};

/* Whatever takes records in order of time. */
struct record_sink {
	void (*record)(void *context, const struct record *record);
	/* Everything before time has been delivered. */
	void (*advance)(void *context, uint64_t time);
	void *context;
};

/* Of a capture or an event. */
static inline const struct capture_record *record_head(const struct record *record)
{
	return (const struct capture_record *)(const void *)record->data;
}

/* The bytes from offset on, which must lie within the record. */
static inline struct span record_from(const struct record *record, size_t offset)
{
	return (struct span){record->data + offset, record->size - offset};
}

/* An event of this size, which may be more than its head can say. */
static inline struct record record_of_event(const struct capture_record *head, size_t size)
{
	return (struct record){head->time, (const uint8_t *)head, 0, (uint32_t)size,
			       head->cpu,  RECORD_EVENT};
}

/* The id of the format of a tracefs record. */
static inline uint16_t record_format(const struct record *record)
{
	uint16_t id;

	memcpy(&id, record->data + COMMON_TYPE_OFFSET, sizeof(id));
	return id;
}

/* The kernel's id of the thread that anything but a note is of. */
static inline int32_t record_thread(const struct record *record)
{
	int32_t tid;

	if (record->kind != RECORD_TRACEFS)
		return record_head(record)->kernel_tid;
	memcpy(&tid, record->data + COMMON_PID_OFFSET, sizeof(tid));
	return tid;
}
