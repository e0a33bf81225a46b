#include "model/mutex.h"

#include <linux/futex.h>
#include <string.h>

/* The kernel's PID_MAX_LIMIT. */
#define ID_LIMIT (4 << 20)
/* The word of a mutex that is locked and has waiters. A priority ceiling lies above it. */
#define CONTENDED 2
#define BELOW_CEILING 0x7ffff

/* Of __kind. Static initialisers and shared mutexes have made these part of glibc's ABI. */
enum {
	KIND_TYPE = 3,
	KIND_RECURSIVE = 1,
	KIND_ROBUST = 16,
	KIND_INHERITS = 32,
	KIND_CEILING = 64,
	KIND_SHARED = 128,
	KIND_ELISION = 256 | 512,
	KIND_ALL =
		KIND_TYPE | KIND_ROBUST | KIND_INHERITS | KIND_CEILING | KIND_SHARED | KIND_ELISION,
};

/* struct __pthread_mutex_s of a 64-bit program. */
struct mutex {
	uint32_t word;
	uint32_t count;
	int32_t owner;
	uint32_t users;
	uint32_t kind;
	uint32_t spins;
	uint64_t list[2]; /* of the robust mutexes that the owner holds */
};

_Static_assert(sizeof(struct mutex) == MUTEX_BYTES_MAX, "all of a mutex is read");

bool futex_wait_from(struct futex_wait *wait, const char *syscall, const uint64_t args[6])
{
	int command = (int)args[1] & FUTEX_CMD_MASK;

	if (!syscall || strncmp(syscall, "futex", strlen("futex")) != 0)
		return false;
	if (!strcmp(syscall, "futex_wait")) {
		*wait = (struct futex_wait){args[0], (uint32_t)args[1], .timed = args[4]};
		return true;
	}
	*wait = (struct futex_wait){args[0], (uint32_t)args[2],
				    command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2, args[3]};
	return (!strcmp(syscall, "futex") || !strcmp(syscall, "futex_time64")) &&
	       (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || wait->inherits ||
		command == FUTEX_WAIT_REQUEUE_PI);
}

size_t mutex_size(enum abi abi)
{
	return abi_word_size(abi) == 4 ? offsetof(struct mutex, list) : sizeof(struct mutex);
}

static bool word_fits(const struct mutex *mutex, const struct futex_wait *wait)
{
	uint32_t mask = mutex->kind & KIND_CEILING ? BELOW_CEILING : UINT32_MAX;
	bool names_owner = (mutex->word & FUTEX_TID_MASK) == (uint32_t)mutex->owner;

	if (wait->inherits != !!(mutex->kind & KIND_INHERITS))
		return false;
	if (mutex->kind & (KIND_INHERITS | KIND_ROBUST))
		return names_owner && (wait->inherits || wait->value & FUTEX_WAITERS);
	/* A thread that has just taken the mutex has not yet learnt of the waiters. */
	return (wait->value & mask) == CONTENDED && (mutex->word & mask) &&
	       (mutex->word & mask) <= CONTENDED;
}

static bool is_consistent(const struct mutex *mutex)
{
	bool counts = (mutex->kind & KIND_TYPE) == KIND_RECURSIVE ||
		      mutex->kind & (KIND_ROBUST | KIND_INHERITS | KIND_CEILING);

	return !(mutex->kind & ~KIND_ALL) && mutex->owner > 0 && mutex->owner <= ID_LIMIT &&
	       mutex->users && mutex->users <= ID_LIMIT && counts == (mutex->count > 0) &&
	       (mutex->kind & KIND_ROBUST || !(mutex->list[0] | mutex->list[1]));
}

struct mutex_owner mutex_owner(const struct futex_wait *wait, enum abi abi, struct span bytes)
{
	struct mutex mutex = {0};

	if (bytes.size < mutex_size(abi))
		return (struct mutex_owner){0};
	memcpy(&mutex, bytes.data, mutex_size(abi));
	/* A 32-bit program has these two the other way round. */
	if (abi_word_size(abi) == 4) {
		uint32_t kind = mutex.users;

		mutex.users = mutex.kind;
		mutex.kind = kind;
	}
	if (!is_consistent(&mutex) || !word_fits(&mutex, wait))
		return (struct mutex_owner){0};
	return (struct mutex_owner){mutex.owner, mutex.kind & KIND_SHARED};
}
