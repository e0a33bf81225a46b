/* One item of the time-ordered stream, live or replayed. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "wire/capture.h"

/* Where every kernel record holds its event's id and the running thread. */
#define COMMON_TYPE_OFFSET 0
#define COMMON_PID_OFFSET 4

enum record_kind {
	RECORD_TRACEFS,	/* data is a kernel record of at least 8 bytes, from common_type on */
	RECORD_NOTE,	/* data is the payload of a note; value is its enum note_type */
	RECORD_CAPTURE, /* data is a whole record of wire/capture.h, with its header */
	RECORD_LOST, /* value records were lost on cpu before this time; 0 if the count is unknown
		      */
};

/* The data may be unaligned, and is not to be trusted: it can come from a damaged file. */
struct record {
	uint64_t time;
	const uint8_t *data;
	uint64_t value;
	uint32_t size;
	uint16_t cpu;
	uint8_t kind;
};

/* The kernel's id of the thread that an event or a capture is of. */
static inline int32_t record_thread(const struct record *record)
{
	int32_t tid;

	memcpy(&tid,
	       record->data + (record->kind == RECORD_CAPTURE
				       ? offsetof(struct capture_record, kernel_tid)
				       : COMMON_PID_OFFSET),
	       sizeof(tid));
	return tid;
}
