/* Futexes. */
#include <linux/futex.h>

#include "syscalls/families.h"

static CONSTANTS(operations, "FUTEX_", FUTEX_WAIT_PRIVATE, FUTEX_WAKE_PRIVATE,
		 FUTEX_WAIT_BITSET_PRIVATE, FUTEX_WAIT, FUTEX_WAKE, FUTEX_FD, FUTEX_REQUEUE,
		 FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP, FUTEX_LOCK_PI, FUTEX_UNLOCK_PI, FUTEX_TRYLOCK_PI,
		 FUTEX_WAIT_BITSET, FUTEX_WAKE_BITSET, FUTEX_WAIT_REQUEUE_PI, FUTEX_CMP_REQUEUE_PI,
		 FUTEX_LOCK_PI2, FUTEX_REQUEUE_PRIVATE, FUTEX_CMP_REQUEUE_PRIVATE,
		 FUTEX_WAKE_OP_PRIVATE, FUTEX_LOCK_PI_PRIVATE, FUTEX_LOCK_PI2_PRIVATE,
		 FUTEX_UNLOCK_PI_PRIVATE, FUTEX_TRYLOCK_PI_PRIVATE, FUTEX_WAKE_BITSET_PRIVATE,
		 FUTEX_WAIT_REQUEUE_PI_PRIVATE, FUTEX_CMP_REQUEUE_PI_PRIVATE);
static CONSTANTS(clock_flags, "FUTEX_", FUTEX_CLOCK_REALTIME);
static CHOICE_AND_FLAGS(commands, operations, UINT32_MAX & ~FUTEX_CLOCK_REALTIME, clock_flags);
static CONSTANTS_OR(bitsets, NULL, FUTEX_BITSET_MATCH_ANY);
static CONSTANTS(changes, "FUTEX_OP_", FUTEX_OP_SET, FUTEX_OP_ADD, FUTEX_OP_OR, FUTEX_OP_ANDN,
		 FUTEX_OP_XOR);
static CONSTANTS(tests, "FUTEX_OP_CMP_", FUTEX_OP_CMP_EQ, FUTEX_OP_CMP_NE, FUTEX_OP_CMP_LT,
		 FUTEX_OP_CMP_LE, FUTEX_OP_CMP_GT, FUTEX_OP_CMP_GE);

/* The four fields that FUTEX_OP() packs. */
SHOW(show_wake_operation)
{
	if (value >> 28 & FUTEX_OP_OPARG_SHIFT)
		put(view, "FUTEX_OP_OPARG_SHIFT<<28|");
	print_choice(view, &changes, value >> 28 & 7);
	print_hex(view, "<<28|", value >> 12 & 0xfff);
	put(view, "<<12|");
	print_choice(view, &tests, value >> 24 & 0xf);
	print_hex(view, "<<24|", value & 0xfff);
}

static TEXT_TYPE(as_wake_operation, show_wake_operation);

#define TIMEOUT IN(timeout, a_timespec, FROM(3))
#define BITSET CHOICE(val3, bitsets, FROM(5))
#define TWO_FUTEXES UINT(val), UINT(val2), PTR(uaddr2)

static const struct variant cases[] = {
	CASE(FUTEX_WAIT, UINT(val), TIMEOUT),
	CASE(FUTEX_WAKE, UINT(val)),
	CASE(FUTEX_WAIT_BITSET, UINT(val), TIMEOUT, BITSET),
	CASE(FUTEX_WAKE_BITSET, UINT(val), BITSET),
	CASE(FUTEX_FD, UINT(val)),
	CASE(FUTEX_REQUEUE, TWO_FUTEXES),
	CASE(FUTEX_CMP_REQUEUE, TWO_FUTEXES, UINT(val3)),
	CASE(FUTEX_CMP_REQUEUE_PI, TWO_FUTEXES, UINT(val3)),
	CASE(FUTEX_WAKE_OP, TWO_FUTEXES, ARG(val3, as_wake_operation, .size = 4)),
	CASE(FUTEX_LOCK_PI, TIMEOUT),
	CASE(FUTEX_LOCK_PI2, TIMEOUT),
	CASE(FUTEX_UNLOCK_PI),
	CASE(FUTEX_TRYLOCK_PI),
	CASE(FUTEX_WAIT_REQUEUE_PI, UINT(val), TIMEOUT, PTR(uaddr2)),
};

static const struct row rows[] = {
	CALL(futex, 0, RET_INT, PTR(uaddr), FLAGS(futex_op, commands),
	     BY_COMMAND(1, (uint32_t)FUTEX_CMD_MASK, cases, UINT(val), PTR(timeout), PTR(uaddr2),
			XINT(val3))),
	CALL(futex_waitv, 0, RET_INT, PTR(waiters), UINT(nr_futexes), XINT(flags),
	     IN(timeout, a_timespec), CHOICE(clockid, clocks)),
	CALL(futex_wake, 0, RET_INT, PTR(uaddr), HEX(mask), INT(nr), XINT(flags)),
	CALL(futex_wait, 0, RET_INT, PTR(uaddr), ULONG(val), HEX(mask), XINT(flags),
	     IN(timeout, a_timespec), CHOICE(clockid, clocks)),
	CALL(futex_requeue, 0, RET_INT, PTR(waiters), XINT(flags), INT(nr_wake), INT(nr_requeue)),
	CALL(set_robust_list, 0, RET_INT, PTR(head), ULONG(len)),
	CALL(get_robust_list, 0, RET_INT, INT(pid), OUT(head_ptr, an_address),
	     OUT(len_ptr, a_ulong)),
	LIKE_BUT(futex_time64, futex, WIDE_TIME),
};

FAMILY(futex_family, rows);
