/*
 * What only journals of versions 1 and 2 have. They hold the sources' own pages and captures in the
 * order of their reading, where version 3 has events in order of time. These numbers stay unused.
 */
#pragma once

#include "wire/capture.h"
#include "wire/recording.h"

enum {
	ENTRY_STORED_PAGE = 17, /* struct stored_page */
	NOTE_ARRIVAL = 88,	/* struct note_thread: stand-ins follow for this thread */
	NOTE_STANDING_IN = 89,	/* in a checkpoint, struct note_id: a kernel id, and its stage */
	/* A kernel stack after a per-call entry says that the kernel's copy is inexact. */
	START_ALTERED_MARKS = 1 << 7,
	CAPTURED_SENDING = 4,	  /* laid out as an EVENT_SENDING */
	CAPTURED_STAND_IN = 80,	  /* struct stand_in */
	CAPTURED_SIFTED = 1 << 6, /* tracefs has no record of this call: one of these ends it */
	CAPTURED_CALL = 12,	  /* the six arguments; address is when the call began */
	CAPTURED_RETURN = 13,	  /* the result; address is when the call ended */
};

/* In a trace.dat: a CHUNK_PAGE whose bytes, but for the header, lie elsewhere in the file. */
struct stored_page {
	uint8_t header[PAGE_HEADER_SIZE];
	uint64_t offset;
	uint32_t size; /* with the header */
	uint32_t sum;
};

/* BPF stood in for tracefs from a thread's arrival until the pid list had it. */
enum stand_in_stage {
	STAGE_TRACEFS,
	STAGE_STOOD_IN_FOR,
	STAGE_HANDED_OVER, /* tracefs takes over with the next entry */
};

/* As capture_record.number. Each lists its values, and then its text if it has one. */
enum stand_in_event {
	STAND_IN_ENTRY,	 /* the call's number, its six arguments */
	STAND_IN_RETURN, /* the call's number, its result */
	STAND_IN_BIRTH,	 /* the child's kernel id, the clone flags, its local id; its name */
	STAND_IN_RENAME, /* the kernel id of the thread; its new name */
	STAND_IN_EXEC,	 /* the kernel id after and before; the path */
	STAND_IN_EXIT,	 /* nothing */
	STAND_IN_SIGNAL, /* the signal, its code, the handler */
};

/* As capture_record.value. */
enum stand_in_flag {
	STAND_IN_LAST = 1 << 0,	   /* of a return: tracefs has the thread from its next call on */
	STAND_IN_UNTIMED = 1 << 1, /* of an entry: the call began some time before */
	STAND_IN_EMPTY = 1 << 2,   /* of a return: a sifted record has told of it already */
};

/* The text follows, with its NUL. */
struct stand_in {
	struct capture_record record;
	uint64_t values[7];
};

STORED_SIZE(struct stored_page, 32);
STORED_SIZE(struct stand_in, 80);
