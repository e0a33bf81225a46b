/*
 * Events: all that the tracker learns of a thread's calls and of its life. Each is whole by itself.
 * The BPF program writes these very structs, the tracefs adapter makes them from its records, and
 * a recording stores them. Their head is that of wire/capture.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "wire/capture.h"

/* As capture_record.kind. */
enum event_kind {
	EVENT_ENTRY = 64, /* struct event_entry, then pieces */
	EVENT_EXIT = 65,  /* struct event_exit, then pieces */
	/* An entry with its pieces, of head.number bytes in all; a struct call_result; more pieces.
	 */
	EVENT_CALL = 66,
	EVENT_ARRIVAL = 67, /* struct event_arrival */
	EVENT_BIRTH = 68,   /* struct event_birth */
	EVENT_RENAME = 69,  /* struct event_rename */
	EVENT_EXEC = 70,    /* a head, whose value is the thread's id before; then the path */
	EVENT_END = 71,	    /* a head, whose value is the wait status, or -1 */
	EVENT_SIGNAL = 72,  /* struct event_signal: it is delivered; value is enum handling */
	EVENT_SENDING = 73, /* struct event_signal: it is sent; value is the kernel's verdict */
	EVENT_STOP = 74,    /* a head: the thread tells its parent that the process has stopped */
};

/* In capture_record.flags, beside those of enum capture_flag. */
enum event_flag {
	EVENT_NEWBORN =
		1 << 6, /* of an arrival: it has yet to return from the clone that made it */
	EVENT_UNTIMED = 1 << 7, /* of an entry or an exit: it happened some time before */
};

/* In the events of a call, head.value is its number. */
struct event_entry {
	struct capture_record head;
	uint64_t args[6];
};

struct event_exit {
	struct capture_record head;
	int64_t result;
	uint64_t began; /* the time of its entry, where that is known for sure; else 0 */
};

struct call_result {
	int64_t result;
	uint64_t time;
};

/* The kernel's TASK_COMM_LEN, which no header exports. */
#define EVENT_NAME_SIZE 16

/* A running thread has come to be traced. These ids are those of systrail's pid namespace. */
struct event_arrival {
	struct capture_record head;
	int32_t tid, pid, parent_pid, reserved;
	char name[EVENT_NAME_SIZE];
};

/* The head is of the parent, and its value is the kernel's id of the child. */
struct event_birth {
	struct capture_record head;
	uint64_t clone_flags;
	int32_t tid; /* in systrail's pid namespace, or 0 if the source cannot tell */
	int32_t reserved;
	char name[EVENT_NAME_SIZE];
};

struct event_rename {
	struct capture_record head;
	char name[EVENT_NAME_SIZE];
};

/* The start of a siginfo, as a process sends it. With CAPTURED_CODE_ONLY, only the code holds. */
struct signal_origin {
	int32_t signal, error, code, padding, pid, uid;
	uint8_t rest[CAPTURE_SIGINFO_SIZE - 6 * sizeof(int32_t)];
};

enum handling {
	SIGNAL_HAS_HANDLER = 1 << 0,
	SIGNAL_MAY_CHANGE_STACK = 1 << 1, /* it has SA_ONSTACK */
};

/* head.number is the signal. */
struct event_signal {
	struct capture_record head;
	struct signal_origin origin;
	uint64_t instruction; /* where the thread was, or 0 */
};

STORED_SIZE(struct event_entry, 72);
STORED_SIZE(struct event_exit, 40);
STORED_SIZE(struct call_result, 16);
STORED_SIZE(struct event_arrival, 56);
STORED_SIZE(struct event_birth, 56);
STORED_SIZE(struct event_rename, 40);
STORED_SIZE(struct event_signal, 80);

static inline bool is_event_kind(uint8_t kind)
{
	return kind >= EVENT_ENTRY && kind <= EVENT_STOP;
}

/* Where the pieces or the path of an event begin. For a whole call, those of its entry. */
static inline size_t event_fixed_size(uint8_t kind)
{
	switch (kind) {
	case EVENT_ENTRY:
	case EVENT_CALL:
		return sizeof(struct event_entry);
	case EVENT_EXIT:
		return sizeof(struct event_exit);
	case EVENT_ARRIVAL:
		return sizeof(struct event_arrival);
	case EVENT_BIRTH:
		return sizeof(struct event_birth);
	case EVENT_RENAME:
		return sizeof(struct event_rename);
	case EVENT_SIGNAL:
	case EVENT_SENDING:
		return sizeof(struct event_signal);
	default:
		return sizeof(struct capture_record);
	}
}

/* Whether size bytes hold all that the head promises. Those from a file may not. */
static inline bool event_is_whole(const struct capture_record *head, size_t size)
{
	size_t entry_size = (uint16_t)head->number;

	if (head->kind != EVENT_CALL)
		return size >= event_fixed_size(head->kind);
	return entry_size >= sizeof(struct event_entry) && entry_size % sizeof(uint64_t) == 0 &&
	       size >= entry_size + sizeof(struct call_result);
}

/* Of an EVENT_CALL. */
static inline const struct call_result *event_call_result(const struct capture_record *head)
{
	return (const struct call_result *)((const char *)head + (uint16_t)head->number);
}
