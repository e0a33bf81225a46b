/*
 * Where calls go: the text, JSON and each report sit behind this. A sink only reads what it is
 * given, so any number of them can run together.
 */
#pragma once

#include "base/alloc.h"
#include "base/error.h"
#include "model/call.h"
#include "model/lock.h"
#include "wire/note.h"

enum task_change {
	TASK_FOUND,	 /* launched or attached */
	TASK_BORN,	 /* a new thread or child; other is its creator's tid */
	TASK_EXEC,	 /* path is its new program, task->comm is new too, and other was its tid */
	TASK_SUPERSEDED, /* a leader, replaced by the execve of thread other */
	TASK_EXITED,	 /* status is as wait() gives it, or negative if it is unknown */
	TASK_DETACHED,
};

/* After the last three, which end all its calls first, the task is freed. */
struct task_event {
	enum task_change change;
	const struct task *task;
	uint64_t time;
	uint16_t cpu;
	int32_t other;
	int status;
	const char *path;
	/* Of the TASK_EXEC that starts the command, when its execve began: until then it only
	 * waited. */
	uint64_t launch_time;
	bool arrived; /* of TASK_FOUND: the kernel noticed it, and nothing was opened on it */
	bool quiet;   /* -qq or -e signal= hides its line; reports still count it */
};

enum fault_kind {
	FAULT_UNMAPPED,
	FAULT_STACK_GUARD,
	FAULT_NO_ACCESS,
	FAULT_READ_ONLY,
	FAULT_NOT_CODE,
	FAULT_PAST_END, /* of its file */
};

/* What lay at the address of a SIGSEGV or a SIGBUS. */
struct fault {
	enum fault_kind kind;
	const char *file; /* not yet escaped; NULL if there is none, or it has no path */
	uint64_t offset;  /* in the file */
};

struct signal_event {
	const struct task *task;
	uint64_t time;
	uint16_t cpu;
	int signal;
	int code;		/* or SIGNAL_CODE_UNKNOWN */
	const uint8_t *siginfo; /* CAPTURE_SIGINFO_SIZE bytes in the kernel's own layout, or NULL */
	uint64_t instruction;	/* where the thread was, or 0 */
	const struct call *stack;  /* has only frames; or NULL */
	const struct fault *fault; /* or NULL */
};

/* The kernel turns most fatal signals into SIGKILL before it records their delivery. */
#define SIGNAL_CODE_UNKNOWN INT32_MIN
/* As task_event.status: killed, but by which signal is not known. */
#define STATUS_KILLED_UNKNOWN (-2)

enum lost_kind {
	LOST_RECORDS,
	LOST_CAPTURES, /* some calls lack what their pointers point at, or their stacks */
	LOST_SAMPLES,  /* or hits of watchpoints */
	LOST_MAPPINGS, /* so stacks are unknown until /proc has been read again */
	LOST_URING,    /* submissions and completions */
	LOST_RUNS,     /* of BPF programs, on any CPU and for any process, traced or not */
	LOST_KINDS,
};

/* "records", "captures" and so on. */
static inline const char *lost_kind_name(enum lost_kind kind)
{
	return (const char *const[]){"records",	 "captures",	     "samples",
				     "mappings", "io_uring records", "runs of BPF"}[kind];
}

struct lost_event {
	uint64_t time;
	uint16_t cpu;
	uint64_t count;	   /* 0 if the kernel did not say */
	const char *probe; /* if set, count returns of this probe were missed, not records lost */
	enum lost_kind kind;
};

struct sink;

/* Any of these may be NULL. */
struct sink_ops {
	/* Comes before all else, and again where a replay goes on with another trace. */
	void (*start)(struct sink *sink, const struct note_start *start, uint64_t time);
	/* A call began. A filter on results holds this back, so leave() may come without it. */
	void (*enter)(struct sink *sink, const struct call *call);
	/* A call ended, in any way. Inner calls end first. */
	void (*leave)(struct sink *sink, const struct call *call);
	/* Samples come only here. The parent of one is the call that was open, if any. */
	void (*sample)(struct sink *sink, const struct call *sample);
	/* A wait for one of the kernel's locks. That for a futex is a call, with call->lock set. */
	void (*kernel_lock)(struct sink *sink, const struct lock_wait *wait);
	void (*deadlock)(struct sink *sink, const struct deadlock *deadlock);
	void (*signal)(struct sink *sink, const struct signal_event *event);
	/* That signal has stopped the thread. It is 0 if it is not known. */
	void (*stop)(struct sink *sink, const struct signal_event *event);
	void (*task)(struct sink *sink, const struct task_event *event);
	void (*lost)(struct sink *sink, const struct lost_event *event);
	/* A note that the tracker has no use for. The payload is not to be trusted. */
	void (*note)(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size);
	/*
	 * The stream has passed time, a multiple of SINK_TICK_NS. Idle ticks may be skipped, and a
	 * replay skips other ones than the live run did: do all that is due, oldest first.
	 */
	void (*tick)(struct sink *sink, uint64_t time);
	/* The stream is over: write the report. */
	void (*finish)(struct sink *sink, uint64_t time);
	void (*destroy)(struct sink *sink);
};

#define SINK_TICK_NS UINT64_C(10000000)

/* The first member of each sink's own struct. */
struct sink {
	const struct sink_ops *ops;
	bool has_enough; /* set by the sink, to have the tracker detach every thread */
};

/* Starts as all zeros. */
struct sinks {
	struct sink **items;
	size_t count;
};

static inline void sinks_add(struct sinks *sinks, struct sink *sink)
{
	ARRAY_PUSH(sinks->items, sinks->count, sink);
}

/* Calls one of the sink's functions, if it has it. */
#define SINK_CALL(sink, op, ...) \
	((sink)->ops->op ? (sink)->ops->op((sink), ##__VA_ARGS__) : (void)0)
