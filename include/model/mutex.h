/* What futex calls and glibc's pthread mutexes look like from outside the process. */
#pragma once

#include "base/span.h"
#include "model/arch.h"

/* The most of a mutex that mutex_owner() reads. */
#define MUTEX_BYTES_MAX 40

struct futex_wait {
	uint64_t address;
	uint32_t value; /* that the word must have for the thread to sleep */
	bool inherits;	/* priority: the kernel takes the lock, and there is no value */
	bool timed;
};

struct mutex_owner {
	int32_t id;  /* in the pid namespace of the thread that locked it; 0 if none is known */
	bool shared; /* that thread may be in another process */
};

/* Whether the syscall of this name, which may be NULL, waits on one futex with these arguments. */
bool futex_wait_from(struct futex_wait *wait, const char *syscall, const uint64_t args[6]);
/* The size of a pthread_mutex_t, less any padding. */
size_t mutex_size(enum abi abi);
/*
 * The owner, if the bytes at the wait's address are in every respect those of a locked mutex, and
 * the wait is the one that glibc would make for it.
 */
struct mutex_owner mutex_owner(const struct futex_wait *wait, enum abi abi, struct span bytes);
