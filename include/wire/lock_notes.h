/* The notes behind --report locks. All ids are those of systrail's pid namespace. */
#pragma once

#include "wire/note.h"

enum locks_flag {
	LOCKS_KERNEL = 1 << 0,	       /* lock:contention_begin and contention_end are on */
	LOCKS_KERNEL_MISSING = 1 << 1, /* they were wanted, but the kernel lacks them */
	LOCKS_SEARCH = 1 << 2,	       /* /proc is searched for deadlocks */
};

/* Comes once, at the start of a trace that follows locks. */
struct note_locks {
	uint32_t flags; /* enum locks_flag */
};

/* A thread that /proc showed asleep on a pthread mutex. */
struct note_mutex_wait {
	uint64_t seen; /* a time just before it was looked at */
	uint64_t address;
	int32_t tid;
	int32_t pid;
	int32_t owner;	/* as the mutex has it, in the target's own pid namespace */
	int32_t holder; /* the thread that this stands for; 0 if there is none */
	char comm[16];
	char holder_comm[16];
};

/* As note_holder.tid: the owner must not be taken for an id of our pid namespace. */
#define HOLDER_FOREIGN (-1)

/* A lookup: which thread the owner in a mutex stood for. */
struct note_holder {
	uint64_t key;
	int32_t tid;
	uint32_t reserved;
	char comm[16];
};

/* A lookup: the variable at a lock's address. The name follows. */
struct note_lock_name {
	uint64_t key;
};

STORED_SIZE(struct note_locks, 4);
STORED_SIZE(struct note_mutex_wait, 64);
STORED_SIZE(struct note_holder, 32);
STORED_SIZE(struct note_lock_name, 8);
