/* One comparison of --where, and what it comes to for a call. */
#pragma once

#include "base/nearest.h"
#include "model/call.h"
#include "model/style.h"
#include "probes/filter.h"

enum where_subject {
	WHERE_RET,
	WHERE_ERRNO,
	WHERE_DURATION,
	WHERE_PID,
	WHERE_TID,
	WHERE_CPU,
	WHERE_COMM, /* this and the next three are strings */
	WHERE_CALL,
	WHERE_FILE,
	WHERE_PEER,
	WHERE_ARGUMENT, /* or a member of one */
};

struct where_test {
	struct comparison *comparison;
	enum where_subject subject;
	char *argument;	  /* of "ARGUMENT.MEMBER"; else NULL */
	const char *name; /* of the argument or member */
	bool negated;	  /* it stands under an odd number of "!" */
	bool met;	  /* a probe or event had the name */
	struct nearest nearest;
	uint8_t found;			/* while a row is searched */
	uint8_t rows[SYSCALL_ROWS_MAX]; /* by syscall_index(): enum where_place, once it is known */
};

enum where_place {
	PLACE_KNOWN = 1 << 0,
	PLACE_ARGUMENT = 1 << 1,
	PLACE_MEMBER = 1 << 2,
};

enum where_answer {
	ANSWER_LACKS, /* the call has no such value, or not yet */
	ANSWER_NO,
	ANSWER_MAYBE, /* it lies beyond the part of a string that was captured */
	ANSWER_YES,
};

struct where_scratch {
	struct style named, raw;
	struct value value;
	struct text member;
};

struct item;

/* Whether an argument's value is just its register, and whether that has a sign. */
bool where_item_is_number(const struct item *item);
bool where_item_is_signed(const struct item *item);
/* Where this syscall has the test's name, as enum where_place. */
unsigned where_test_place(struct where_test *test, const struct syscall *syscall);
enum where_answer where_test_answer(struct where_test *test, const struct call *call,
				    struct where_scratch *scratch);

/* A value that is lacking counts against the call, under a "!" too, and a doubt counts for it. */
static inline bool where_test_counts(const struct where_test *test, enum where_answer answer)
{
	if (answer == ANSWER_LACKS || answer == ANSWER_MAYBE)
		return test->negated == (answer == ANSWER_LACKS);
	return answer == ANSWER_YES;
}
