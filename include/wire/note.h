/*
 * Notes carry all that the output depends on but the kernel's rings do not hold. They travel in
 * the stream and in recordings, so a replay prints what the live run printed. Types and layouts
 * are part of the file format: add to them, never change them. recording/upgrade/old_layouts.h has
 * the numbers that older versions used.
 */
#pragma once

#include <stdbool.h>
#include <string.h>

#include "wire/record.h"
#include "wire/version.h"

enum note_type {
	NOTE_START = 1,	   /* struct note_start */
	NOTE_FORMAT = 2,   /* an event's system, a NUL, and the text of its format file */
	NOTE_THREAD = 3,   /* struct note_thread */
	NOTE_BLOCKED = 4,  /* struct note_blocked */
	NOTE_MEMORY = 5,   /* struct note_memory, then the bytes */
	NOTE_DETACH = 6,   /* struct note_id: tracing of this thread was stopped */
	NOTE_STATUS = 7,   /* struct note_status */
	NOTE_LOCAL_ID = 8, /* struct note_id: the local ids of a thread and of its next child */
	NOTE_CAPTURE = 9,  /* struct note_capture */
	NOTE_SETTING = 10, /* a filter set or changed: "trace=SET", "slower-than=5ms" */
	NOTE_LOST = 11,	   /* struct note_lost; it stands for the mark on the page */
	NOTE_LAUNCH = 12,  /* as NOTE_MEMORY, for the execve of the launched command */
	NOTE_END = 13,	   /* the trace was stopped here */
	NOTE_GONE = 14, /* struct note_id: the id has gone with no record; 1 if its process lives */
	NOTE_CAPTURE_LOST = 15,	 /* struct note_lost: records of the BPF capture, shortly before */
	NOTE_SAMPLES_LOST = 16,	 /* struct note_lost: samples, or hits of watchpoints */
	NOTE_MAPPINGS_LOST = 17, /* struct note_lost, with a count of 0 if that comes later */
	NOTE_BLOCKED_STACK = 18, /* struct note_memory, then pieces as in wire/capture.h */
	NOTE_UNWIND_RULE = 19,	 /* see wire/unwind_rule.h */
	NOTE_WATCH = 20,	 /* struct note_watch, then its name and a NUL */
	NOTE_CALL_TOTALS = 21,	 /* struct note_call_totals */
	NOTE_SERIAL = 22,	 /* this and the next three are in wire/checkpoint.h */
	NOTE_SAVED_DESCRIPTOR = 23,
	NOTE_OPEN_CALL = 24,
	NOTE_CALL_RESTORED = 25,
	NOTE_PAUSED = 26,	/* a part or a dump ends here, and the trace went on */
	NOTE_RESUMED = 27,	/* ends a checkpoint, at the time that it was made */
	NOTE_KEPT_PATHS = 28,	/* see output/path_filter.h */
	NOTE_OTHER_NAME = 29,	/* a lookup: struct note_other_name, then two strings */
	NOTE_CLOCK = 30,	/* struct note_clock */
	NOTE_DESCRIPTOR = 32,	/* struct note_descriptor, then two strings */
	NOTE_NEW_SEED = 33,	/* struct note_id: its descriptors are read again from here on */
	NOTE_RENAMED = 34,	/* struct note_renamed, then two strings */
	NOTE_WITNESSES = 35,	/* see wire/witness.h */
	NOTE_BLOCKED_32 = 36,	/* as NOTE_BLOCKED, of a 32-bit call in a 64-bit program */
	NOTE_NAME_DOUBTED = 37, /* struct note_descriptor, for the call that begins next */
	NOTE_STOPPED = 40, /* struct note_id: a thread was found stopped by this signal, or 0 */
	NOTE_NETWORK_NAMES = 44, /* struct note_network_name, for each name */
	NOTE_PROBE = 48,	 /* 48 to 63: see wire/probe_notes.h */
	NOTE_COUNTERS = 64,	 /* struct note_counter, for each counter */
	NOTE_WAKER = 65,	 /* struct note_waker */

	NOTE_NAMED_COUNTERS = 66, /* struct note_named_counter, for each name that was given */
	/* These six are in wire/lock_notes.h. */
	NOTE_LOCKS = 70,	/* struct note_locks */
	NOTE_MUTEX_WAIT = 71,	/* struct note_mutex_wait */
	NOTE_DEADLOCK = 72,	/* a struct note_mutex_wait for each member, in the cycle's order */
	NOTE_HOLDER = 73,	/* struct note_holder */
	NOTE_LOCK_NAME = 74,	/* struct note_lock_name, then the name */
	NOTE_UNLOCKED = 75,	/* struct note_mutex_wait: a deadlock's mutex has lost its owner */
	NOTE_NAMESPACE = 80,	/* struct note_namespace */
	NOTE_PID = 81,		/* struct note_pid */
	NOTE_SWITCH = 87,	/* struct note_switch */
	NOTE_URING_LOST = 90,	/* struct note_lost: records of wire/uring.h, shortly before */
	NOTE_RUNS_SKIPPED = 91, /* struct note_lost, with no CPU: see source/bpf/hooks.h */
	/* As NOTE_KEPT_PATHS, for trace-path at the prompt. */
	NOTE_CHOSEN_PATHS = 119,
	/* struct note_cause, then the words. It stands just before its call ends. */
	NOTE_CAUSE = 120,
	/* Of the first target: "NAME=VALUE" strings, each with a NUL. */
	NOTE_SURROUNDINGS = 121,
	NOTE_CODE_REPLACED = 130, /* a lookup: struct note_code_replaced */
	NOTE_PYTHON = 131,	  /* a lookup: see wire/python.h */
	/* A thread's id in the kernel, in 32 bits, then its container. The thread may come next. */
	NOTE_CONTAINER = 132,
};

enum start_flag {
	START_FOLLOW = 1 << 0,	      /* children are traced too */
	START_ALL = 1 << 1,	      /* threads may appear unannounced */
	START_PID_NAMESPACE = 1 << 2, /* records hold other ids than the user sees */
	START_USER_STACKS = 1 << 3,
	START_KERNEL_STACKS = 1 << 4,
	START_WHY_SLOW = 1 << 5,
	START_DESCRIPTORS = 1 << 6, /* the calls that change descriptors are all in the stream */
	START_DETACH_ON_EXEC = 1 << 8,
	START_NO_KERNEL_COPIES = 1 << 9, /* ignore the strings in per-call events */
	START_BPF_CAPTURE = 1 << 10,	 /* the stream has the records of wire/capture.h */
	START_UNWINDS = 1 << 11,	 /* code with no file is named for each process */
	START_BPF_SOURCE = 1 << 12,	 /* no thread has tracefs as its source */
	START_ABI_IS_UNKNOWN = 1 << 15,	 /* another tool's file has not shown it */
	START_SAMPLES = 1 << 16,	 /* the threads are sampled from the start */
	START_NAMES_AS_OPENED = 1 << 17, /* the capture does not describe descriptors */
};

struct note_start {
	int64_t wall_offset_ns; /* CLOCK_REALTIME less CLOCK_MONOTONIC */
	int32_t utc_offset_s;
	uint32_t abi; /* the kernel's own enum abi */
	uint32_t flags;
	uint32_t reserved;
};

/* How the time of day is told from here on, in place of what NOTE_START said. */
struct note_clock {
	int64_t wall_offset_ns;
	int64_t change_s; /* when the time zone takes its later offset, since 1970; or 0 */
	int32_t utc_offset_s;
	int32_t later_utc_offset_s;
};

/* The first string led to the file of -P that the second names. Each has its NUL. */
struct note_other_name {
	uint64_t tick;	/* the time of the calls that it holds for, over SINK_TICK_NS */
	uint64_t inode; /* of the open file that has the name, or 0 */
};

enum thread_state {
	THREAD_RUNNING,
	THREAD_LAUNCHED,  /* hide its calls until its execve */
	THREAD_CORRECTED, /* only news of a thread that is known, after lost records */
	THREAD_NEWBORN,	  /* has yet to return from the clone that made it */
	THREAD_SELECTED,  /* running, and found by a name or a cgroup: its source is BPF */
};

/* A thread that existed before it was traced. A kernel id is what records hold. */
struct note_thread {
	int32_t kernel_tid;
	int32_t tid;
	int32_t pid;
	int32_t parent_pid;
	uint32_t abi;
	uint32_t state; /* enum thread_state */
	char comm[16];
};

/* A call that was in progress when the thread was attached. */
struct note_blocked {
	int32_t kernel_tid;
	int32_t nr;
	uint64_t args[6];
};

/* Of a piece of captured memory. */
enum piece_flag {
	PIECE_AFTER = 1 << 0,
	PIECE_STRING = 1 << 1, /* a C string: it ends in its NUL, unless it was cut */
	PIECE_UNSURE =
		1 << 2,	     /* read at an attach, and another thread may have changed it before */
	PIECE_LATE = 1 << 3, /* likewise, but read as the call returned */
};

/* Memory read from a blocked thread. It holds only if the same call is open at the note's time. */
struct note_memory {
	uint64_t call_start;
	uint64_t address;
	int32_t kernel_tid;
	uint32_t flags; /* enum piece_flag */
};

/* From this time on, other code lies at the place of the frame and the rule that have this key. */
struct note_code_replaced {
	uint64_t key;
	uint64_t time;
};

struct note_id {
	int32_t tid;
	int32_t value;
};

enum switch_kind {
	SWITCH_STACKS,	     /* -k: 0 or 1 */
	SWITCH_WHY_SLOW,     /* 0 or 1 */
	SWITCH_DESCRIPTORS,  /* -y: enum descriptor_detail */
	SWITCH_STRING_LIMIT, /* -s */
	SWITCH_TIMESTAMPS,   /* enum clock_style, and above its byte the decimals */
	SWITCH_TLS,	     /* 0 or 1; --tls posts it too */
};

/* An option that was changed at the prompt. */
struct note_switch {
	uint32_t kind; /* enum switch_kind */
	uint32_t value;
};

/* The wait status of the thread that ended at exit_time, which the rings did not tell. */
struct note_status {
	uint64_t exit_time;
	int32_t kernel_tid;
	int32_t status;
};

enum capture_role {
	CAPTURE_ENTRY = 1,	/* memory as a syscall begins */
	CAPTURE_LATE_INPUT = 2, /* an input as it ends, in case the page was absent before */
	CAPTURE_OUTPUT = 3,
	CAPTURE_NEW_STACK = 4, /* the output at the stack pointer */
	CAPTURE_EXIT_CODE = 5,
};

/* The event with this id is one of systrail's own probes. */
struct note_capture {
	uint16_t event_id;
	uint8_t role; /* enum capture_role */
	uint8_t reserved;
};

/* As note_lost.count: a damaged place in a file. */
#define LOST_UNCOUNTED UINT64_MAX

/* The lost records lay between the note's time and until. */
struct note_lost {
	uint64_t count;
	uint64_t until;
	uint32_t cpu;
	uint32_t reserved;
};

/* What a descriptor refers to. Followed by the name and a NUL, and the detail and a NUL. */
struct note_descriptor {
	int32_t kernel_tid;
	int32_t fd; /* AT_FDCWD for the working directory */
	uint32_t flags;
};

/* Followed by the name that the stream had for it, and the one in /proc, each with a NUL. */
struct note_renamed {
	uint64_t asked_at; /* the stream's time when it had that name */
	struct note_descriptor descriptor;
	uint32_t reserved;
};

/* The name that /proc gives a descriptor of a process. Its detail is "pid:N". */
#define PIDFD_NAME "anon_inode:[pidfd]"

enum note_descriptor_flag {
	DESCRIPTOR_CLOSE_ON_EXEC = 1 << 0,
	DESCRIPTOR_DELETED = 1 << 1,
	DESCRIPTOR_ACCEPTED = 1 << 2, /* a socket whose peer called */
};

enum network_name_kind {
	NETWORK_INTERFACE,
	NETWORK_GENERIC_FAMILY, /* of NETLINK_GENERIC */
};

struct note_network_name {
	uint32_t kind; /* enum network_name_kind */
	uint32_t number;
	char name[16];
};

enum counter_id {
	COUNTER_TASK_CLOCK, /* in nanoseconds */
	COUNTER_CONTEXT_SWITCHES,
	COUNTER_MIGRATIONS,
	COUNTER_PAGE_FAULTS,
	COUNTER_CYCLES,
	COUNTER_INSTRUCTIONS,
	COUNTER_BRANCHES,
	COUNTER_BRANCH_MISSES,
	COUNTER_CACHE_REFERENCES,
	COUNTER_CACHE_MISSES,
	COUNTER_IDS,
};

/* A NOTE_COUNTERS holds one of these for each counter that the machine has. */
struct note_counter {
	uint32_t id;
	uint32_t reserved;
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns; /* less than enabled_ns if counters had to take turns */
};

#define COUNTER_NAME_SIZE 96

struct note_named_counter {
	char name[COUNTER_NAME_SIZE]; /* as it was typed */
	uint64_t value;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint32_t lacking; /* 1 if the machine does not have it */
	uint32_t reserved;
};

/* The name of a thread that is not traced, and woke one that is. */
struct note_waker {
	uint32_t second; /* of the trace's clock, since ids are reused */
	int32_t kernel_tid;
	char comm[16];
};

struct note_cause {
	uint64_t call_start;
	int32_t tid;
	uint32_t is_later; /* 1 if it was looked up after the call */
};

STORED_SIZE(struct note_cause, 16);

/* Calls that the kernel has counted in place of sending them. */
struct note_call_totals {
	uint32_t abi;
	int32_t nr;
	uint64_t calls, errors;
	uint64_t total_ns, min_ns, max_ns;
};

/* A watchpoint was set. One on a variable holds only where its file is mapped at code_address. */
struct note_watch {
	uint64_t address;
	uint64_t code_address;
	uint64_t inode; /* 0 for a plain address */
	uint32_t size;
	uint32_t format; /* enum watch_format */
};

enum watch_format {
	WATCH_HEX,
	WATCH_SIGNED,
	WATCH_UNSIGNED,
	WATCH_FLOAT,
	WATCH_NO_VALUE, /* other processes may write there too */
};

STORED_SIZE(struct note_watch, 32);
/* The pid namespace of a thread, by its inode number. */
struct note_namespace {
	uint64_t serial; /* the thread's; 0 for systrail itself */
	uint32_t inode;
	uint32_t reserved;
};

/* Whom /proc showed under an id that a traced thread used. */
struct note_pid {
	uint32_t second;    /* of the trace's clock, since ids are reused */
	uint32_t namespace; /* 0 for systrail's own */
	int32_t id;
	int32_t own_id; /* the same in systrail's namespace */
	char comm[16];
};

STORED_SIZE(struct note_namespace, 16);
STORED_SIZE(struct note_pid, 32);
STORED_SIZE(struct note_start, 24);
STORED_SIZE(struct note_clock, 24);
STORED_SIZE(struct note_other_name, 16);
STORED_SIZE(struct note_call_totals, 48);
STORED_SIZE(struct note_thread, 40);
STORED_SIZE(struct note_blocked, 56);
STORED_SIZE(struct note_memory, 24);
STORED_SIZE(struct note_code_replaced, 16);
STORED_SIZE(struct note_id, 8);
STORED_SIZE(struct note_switch, 8);
STORED_SIZE(struct note_status, 16);
STORED_SIZE(struct note_capture, 4);
STORED_SIZE(struct note_lost, 24);
STORED_SIZE(struct note_descriptor, 12);
STORED_SIZE(struct note_renamed, 24);
STORED_SIZE(struct note_network_name, 24);
STORED_SIZE(struct note_counter, 32);
STORED_SIZE(struct note_named_counter, 128);
STORED_SIZE(struct note_waker, 24);

/* Where notes go. Live, any thread may post. */
struct notes {
	/* A time of 0 means now. */
	void (*post)(void *context, enum note_type type, uint64_t time, const void *payload,
		     size_t size);
	void *context;
};

/* Posts a note that takes effect now. */
static inline void notes_post(const struct notes *notes, enum note_type type, const void *payload,
			      size_t size)
{
	notes->post(notes->context, type, 0, payload, size);
}

/* Copies a note's fixed part; false if the note is of another type or too short. */
static inline bool note_read(const struct record *note, enum note_type type, void *out, size_t size)
{
	if (note->value != type || note->size < size)
		return false;
	memcpy(out, note->data, size);
	return true;
}
