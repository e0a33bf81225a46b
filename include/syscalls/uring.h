/*
 * The operations of io_uring. Each has a row in the syscall table, with no number in any ABI, so
 * that it is captured, printed, selected and counted as a syscall is.
 */
#pragma once

#include "model/uring.h"
#include "syscalls/row.h"

#define URING_PREFIX "uring_"

/* These rows have no opcode. The others follow, in the order of theirs. */
enum {
	URING_UNKNOWN = -3,
	URING_NOTIFICATION = -2, /* the wait until a zero-copy send is done with its buffer */
	URING_MESSAGE = -1,	 /* a completion that no submission to its ring stands behind */
};

enum uring_habit {
	URING_SENDS = 1 << 0,	   /* argument 1 leads to data, which is read only when it starts */
	URING_VECTORED = 1 << 1,   /* argument 1 is a struct that is read when it is submitted */
	URING_NESTED = 1 << 2,	   /* and that leads to a second one */
	URING_OPENS = 1 << 3,	   /* with a file_index, into a slot */
	URING_ZERO_COPY = 1 << 4,  /* a notification follows its completion */
	URING_REPEATABLE = 1 << 5, /* it can be multishot */
	URING_WIDE = 1 << 6,	   /* its entry has 128 bytes */
};

struct uring_operation {
	struct row row;
	struct uring_field fields[URING_ARGUMENTS];
	unsigned habits;
	/* Members of struct uring_entry that the row has no place for, shown unless they are 0. */
	const struct item *extras;
};

/* NULL for an opcode that has none. */
const struct uring_operation *uring_operation(int opcode);
/* The members that any entry can have, as for extras. */
extern const struct item *const uring_common_extras;

/* For a call with call->uring: its user_data, its row's arguments, and the extras. */
extern const struct call_printer uring_printer;
