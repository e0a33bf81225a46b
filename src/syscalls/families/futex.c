/* Futexes. */
#include <linux/futex.h>

#include "model/mutex.h"
#include "syscalls/families.h"
#include "syscalls/members.h"
#include "syscalls/newest.h"

static CONSTANTS(operations, "FUTEX_", FUTEX_WAIT_PRIVATE, FUTEX_WAKE_PRIVATE,
		 FUTEX_WAIT_BITSET_PRIVATE, FUTEX_WAIT, FUTEX_WAKE, FUTEX_FD, FUTEX_REQUEUE,
		 FUTEX_CMP_REQUEUE, FUTEX_WAKE_OP, FUTEX_LOCK_PI, FUTEX_UNLOCK_PI, FUTEX_TRYLOCK_PI,
		 FUTEX_WAIT_BITSET, FUTEX_WAKE_BITSET, FUTEX_WAIT_REQUEUE_PI, FUTEX_CMP_REQUEUE_PI,
		 FUTEX_LOCK_PI2, FUTEX_REQUEUE_PRIVATE, FUTEX_CMP_REQUEUE_PRIVATE,
		 FUTEX_WAKE_OP_PRIVATE, FUTEX_LOCK_PI_PRIVATE, FUTEX_LOCK_PI2_PRIVATE,
		 FUTEX_UNLOCK_PI_PRIVATE, FUTEX_TRYLOCK_PI_PRIVATE, FUTEX_WAKE_BITSET_PRIVATE,
		 FUTEX_WAIT_REQUEUE_PI_PRIVATE, FUTEX_CMP_REQUEUE_PI_PRIVATE,
		 FUTEX_UNLOCK_PI_LIST64, FUTEX_UNLOCK_PI_LIST64_PRIVATE, FUTEX_UNLOCK_PI_LIST32,
		 FUTEX_UNLOCK_PI_LIST32_PRIVATE, FUTEX_UNLOCK_WAKE_LIST64,
		 FUTEX_UNLOCK_WAKE_LIST64_PRIVATE, FUTEX_UNLOCK_WAKE_LIST32,
		 FUTEX_UNLOCK_WAKE_LIST32_PRIVATE, FUTEX_UNLOCK_BITSET_LIST64,
		 FUTEX_UNLOCK_BITSET_LIST64_PRIVATE, FUTEX_UNLOCK_BITSET_LIST32,
		 FUTEX_UNLOCK_BITSET_LIST32_PRIVATE);
static CONSTANTS(clock_flags, "FUTEX_", FUTEX_CLOCK_REALTIME);
static CHOICE_AND_FLAGS(timed_operations, operations, UINT32_MAX & ~FUTEX_CLOCK_REALTIME,
			clock_flags);
static CONSTANTS(private_flag, "FUTEX_", FUTEX_PRIVATE_FLAG);
/* For the one that has no name for its private form. */
static CHOICE_AND_FLAGS(private_operations, operations, FUTEX_PRIVATE_FLAG - 1, private_flag);
static CONSTANTS(waiter_flags, "FUTEX_", FUTEX_32, FUTEX_PRIVATE_FLAG, FUTEX2_NUMA, FUTEX2_MPOL);
static CONSTANTS(word_sizes, "FUTEX2_SIZE_", FUTEX2_SIZE_U8, FUTEX2_SIZE_U16, FUTEX2_SIZE_U32,
		 FUTEX2_SIZE_U64);
static CONSTANTS_OR(word_modifiers, NULL, FUTEX2_NUMA, FUTEX2_MPOL, FUTEX2_PRIVATE);
static CHOICE_AND_FLAGS(word_flags, word_sizes, FUTEX2_SIZE_MASK, word_modifiers);
static CONSTANTS_OR(bitsets, NULL, FUTEX_BITSET_MATCH_ANY);
static CONSTANTS(changes, "FUTEX_OP_", FUTEX_OP_SET, FUTEX_OP_ADD, FUTEX_OP_OR, FUTEX_OP_ANDN,
		 FUTEX_OP_XOR);
static CONSTANTS(change_flags, "FUTEX_OP_", FUTEX_OP_OPARG_SHIFT);
static CONSTANTS(tests, "FUTEX_OP_CMP_", FUTEX_OP_CMP_EQ, FUTEX_OP_CMP_NE, FUTEX_OP_CMP_LT,
		 FUTEX_OP_CMP_LE, FUTEX_OP_CMP_GT, FUTEX_OP_CMP_GE);

/* Only some of the operations take a clock. */
SHOW(show_operation)
{
	uint64_t command = value & (uint32_t)FUTEX_CMD_MASK;

	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET ||
	    command == FUTEX_WAIT_REQUEUE_PI)
		print_flags(view, &timed_operations, value);
	else if (value == (FUTEX_FD | FUTEX_PRIVATE_FLAG))
		print_flags(view, &private_operations, value);
	else
		print_choice(view, &operations, value);
}

static void print_shifted(struct view *view, const struct constants *table, uint64_t value,
			  const char *shift)
{
	if (value < table->count) {
		print_choice(view, table, value);
		put(view, shift);
		return;
	}
	text_hex(view->out, value);
	text_printf(view->out, "%s /* %s */", shift, table->unknown);
}

/* The four fields that FUTEX_OP() packs. */
SHOW(show_wake_operation)
{
	if (value >> 28 & FUTEX_OP_OPARG_SHIFT) {
		print_flags(view, &change_flags, FUTEX_OP_OPARG_SHIFT);
		put(view, "<<28|");
	}
	print_shifted(view, &changes, value >> 28 & 7, "<<28");
	print_hex(view, "|", value >> 12 & 0xfff);
	put(view, "<<12|");
	print_shifted(view, &tests, value >> 24 & 0xf, "<<24");
	print_hex(view, "|", value & 0xfff);
}

SHOW(show_word_address)
{
	as_address.print(view, item, value);
}

/* The rest of a pthread mutex follows its word, and names the thread that holds it. */
PLAN(plan_mutex)
{
	static const uint32_t waits[] = {FUTEX_WAIT, FUTEX_WAIT_BITSET, FUTEX_LOCK_PI,
					 FUTEX_LOCK_PI2};
	struct operand command = operand_argument(plan, 1);

	if (!plan->style->mutexes)
		return;
	command.mask = (uint32_t)FUTEX_CMD_MASK;
	plan->base.when = FETCH_ENTRY;
	uint32_t choice = plan_choice(plan, command);

	for (size_t i = 0; i < COUNT_OF(waits); i++) {
		plan_case(plan, choice, waits[i]);
		plan_bytes(plan, mutex_size(plan->abi));
	}
}

static const struct type as_word_address = {
	.print = show_word_address, .plan = plan_mutex, .kind = VALUE_POINTER, .flat = true};
static TEXT_TYPE(as_operation, show_operation);
static TEXT_TYPE(as_wake_operation, show_wake_operation);

#define RECORD struct futex_waitv
#define WAITER(table) \
	MEMBER(val, as_hex), MEMBER(uaddr, as_address), ANY_OF(flags, table), \
		MEMBER(__reserved, as_hex, OPTIONAL)
/* futex_waitv is older than the names that begin with FUTEX2. */
static STRUCT(a_waiter, WAITER(waiter_flags));
static STRUCT(a_moved_waiter, WAITER(word_flags));
#undef RECORD

struct waiter_pair {
	struct futex_waitv waiters[2];
};

#define RECORD struct waiter_pair
static const struct object two_waiters = {
	MEMBERS(MEMBER(waiters, as_bare_elements, .object = &a_moved_waiter)), .bare = true};
#undef RECORD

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
	CALL(futex, 0, RET_INT, ARG(uaddr, as_word_address), ARG(futex_op, as_operation, .size = 4),
	     BY_COMMAND(1, (uint32_t)FUTEX_CMD_MASK, cases, UINT(val), PTR(timeout), PTR(uaddr2),
			XINT(val3))),
	CALL(futex_waitv, 0, RET_INT, ARRAY_IN(waiters, a_waiter, 1), UINT(nr_futexes), XINT(flags),
	     IN(timeout, a_timespec64), CHOICE(clockid, clocks)),
	CALL(futex_wake, 0, RET_INT, PTR(uaddr), LONG_CHOICE(mask, bitsets), INT(nr),
	     FLAGS(flags, word_flags)),
	CALL(futex_wait, 0, RET_INT, PTR(uaddr), ULONG(val), LONG_CHOICE(mask, bitsets),
	     FLAGS(flags, word_flags), IN(timeout, a_timespec64), CHOICE(clockid, clocks)),
	CALL(futex_requeue, 0, RET_INT, IN(waiters, two_waiters), XINT(flags), INT(nr_wake),
	     INT(nr_requeue)),
	CALL(set_robust_list, 0, RET_INT, PTR(head), ULONG(len)),
	CALL(get_robust_list, 0, RET_INT, PID(pid), OUT(head_ptr, an_address),
	     OUT(len_ptr, a_ulong)),
	LIKE_BUT(futex_time64, futex, WIDE_TIME),
};

FAMILY(futex_family, rows);
