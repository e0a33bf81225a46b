/*
 * A thread that comes to be wanted, by its name or its cgroup, is not on the instance's pid list
 * yet. Until it is, a BPF program stands in for tracefs. A NOTE_ARRIVAL begins that, and records of
 * the kind CAPTURED_STAND_IN follow, each for one event.
 */
#pragma once

#include "wire/capture.h"

/* As capture_record.number. Each lists its values, and then its text if it has one. */
enum stand_in_event {
	STAND_IN_ENTRY,	  /* the call's number, its six arguments */
	STAND_IN_RETURN,  /* the call's number, its result */
	STAND_IN_BIRTH,	  /* the child's kernel id, the clone flags, its local id; its name */
	STAND_IN_RENAME,  /* the kernel id of the thread; its new name */
	STAND_IN_EXEC,	  /* the kernel id after and before; the path */
	STAND_IN_EXIT,	  /* nothing */
	STAND_IN_SIGNAL,  /* the signal, its code, the handler */
	STAND_IN_ARRIVAL, /* the local ids of thread, process and parent; its name. Never stored */
};

/* As capture_record.value. */
enum stand_in_flag {
	STAND_IN_LAST = 1 << 0,	   /* of a return: tracefs has the thread from its next call on */
	STAND_IN_UNTIMED = 1 << 1, /* of an entry: the call began some time before */
	STAND_IN_EMPTY = 1 << 2,   /* of a return: the capture has told of it already */
};

#define STAND_IN_VALUES 7
/* Their ring, as for CAPTURE_SET_SPAN. */
#define STAND_IN_SET 7

/* The text follows, with its NUL. */
struct stand_in {
	struct capture_record record;
	uint64_t values[STAND_IN_VALUES];
};

STORED_SIZE(struct stand_in, 80);
