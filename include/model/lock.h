/* Waits for locks and deadlocks, as the sinks get them. */
#pragma once

#include "model/call.h"

enum lock_kind {
	LOCK_MUTEX, /* a pthread mutex */
	LOCK_FUTEX, /* any other futex, or a mutex whose bytes were not seen */
	LOCK_KERNEL_SPIN,
	LOCK_KERNEL_RWLOCK,
	LOCK_KERNEL_MUTEX,
	LOCK_KERNEL_RWSEM,
	LOCK_KERNEL_PERCPU_RWSEM,
	LOCK_KERNEL_RT,
	LOCK_KERNEL_SEMAPHORE,
	LOCK_KINDS,
};

/* What a thread waits for. */
struct lock {
	uint64_t address;
	const char *name; /* not yet escaped, and lives as long as the tracker; NULL if unknown */
	enum lock_kind kind;
	int32_t holder; /* a thread that held it during the wait; 0 if unknown */
	char holder_comm[16];
};

/* A wait that is over, or that the trace ended in. */
struct lock_wait {
	struct lock lock;
	const struct task *task;
	uint64_t duration_ns; /* as far as it lay within the trace */
	bool unfinished;
	const struct frame *const *kernel_frames; /* innermost first; each has a function */
	uint32_t kernel_frame_count;
	const struct call *call; /* the syscall that it was in, or NULL */
};

struct deadlock_member {
	int32_t tid;
	int32_t pid;
	char comm[16];
	struct lock lock;
	int32_t owner;		 /* the id in the mutex, for when no thread has it */
	const struct call *call; /* its wait, if that is traced; else NULL */
};

/*
 * Each member waits for a mutex that the next holds, and the last for one of the first's. Or there
 * is one member, whose mutex has no holder any more.
 */
struct deadlock {
	const struct deadlock_member *members;
	size_t count;
};
