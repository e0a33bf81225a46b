#include "output/where_sieve.h"

#include <stdlib.h>

#include "syscalls/row.h"
#include "syscalls/syscall.h"
#include "syscalls/vocabulary.h"

/* What each comparison comes to for one syscall: a known answer, or else that of a test. */
struct reduction {
	const struct where *where;
	enum where_answer *answers;
	unsigned *bits; /* of its test, or 0 */
	unsigned held;
};

/* Each relation is a range, or all that lies outside one. */
static bool set_range(struct sieve_test *test, enum relation relation, uint64_t number,
		      bool is_signed)
{
	uint64_t least = is_signed ? UINT64_C(1) << 63 : 0;

	test->is_reversed = relation == COMPARE_UNEQUAL || relation == COMPARE_LESS ||
			    relation == COMPARE_GREATER || relation == COMPARE_BITS;
	if (relation == COMPARE_BITS) {
		bool fits = !(number & ~test->mask);

		test->mask &= number;
		test->sign = 0;
		return fits;
	}
	if (relation <= COMPARE_UNEQUAL) {
		test->low = number;
	} else if (relation == COMPARE_AT_MOST || relation == COMPARE_GREATER) {
		test->low = least;
		test->span = number - least;
	} else {
		test->low = number;
		test->span = least - 1 - number;
	}
	return relation != COMPARE_GLOB;
}

/* A constant is compared by name, which is the same as by number only where no other name hides it.
 */
static enum where_answer find_constant(const struct item *item, const struct comparison *comparison,
				       enum abi abi, uint64_t *number)
{
	bool of_flags = item->type == &as_flags && comparison->relation == COMPARE_BITS;
	bool of_choice = item->type == &as_choice && comparison->relation <= COMPARE_UNEQUAL;

	if (comparison->quoted || (!of_flags && !of_choice))
		return ANSWER_MAYBE;
	const struct constants *table = constants_for(item->constants, abi);

	if (table->choice && constant_find(table->choice, comparison->word, number))
		return ANSWER_MAYBE;
	table = table->flags ?: table;
	if (!constant_find(table, comparison->word, number))
		return comparison->relation == COMPARE_UNEQUAL ? ANSWER_MAYBE : ANSWER_NO;
	return constant_stands_alone(table, *number, of_flags) ? ANSWER_YES : ANSWER_MAYBE;
}

/* ANSWER_YES if it has filled in the test. */
static enum where_answer of_argument(struct where_test *test, const struct syscall *syscall,
				     enum abi abi, struct sieve_test *out)
{
	const struct comparison *comparison = test->comparison;
	const struct item *item = syscall_row(syscall)->args;
	uint64_t number = comparison->number;
	unsigned index = 0;

	if (!where_test_place(test, syscall))
		return ANSWER_LACKS;
	for (; item->type && strcmp(item->name, test->name) != 0; item++)
		index++;
	index = item->source ? item->source - 1U : index;
	if (test->argument || abi != host_arch.native || !item->type ||
	    !where_item_is_number(item) || item->if_bits || item->implicit || index >= SIEVE_RESULT)
		return ANSWER_MAYBE;
	enum where_answer answer =
		comparison->is_number ? ANSWER_YES : find_constant(item, comparison, abi, &number);
	bool is_signed = where_item_is_signed(item) || *comparison->word == '-';
	uint64_t top = UINT64_C(1) << (item->size && item->size < 8 ? item->size * 8 - 1 : 63);

	*out = (struct sieve_test){
		.mask = top | (top - 1), .sign = is_signed ? top : 0, .operand = index};
	return answer != ANSWER_YES || set_range(out, comparison->relation, number, is_signed)
		       ? answer
		       : ANSWER_MAYBE;
}

static enum where_answer of_common(const struct where_test *test, bool has_ids,
				   struct sieve_test *out)
{
	static const enum sieve_operand operands[] = {[WHERE_RET] = SIEVE_RESULT,
						      [WHERE_ERRNO] = SIEVE_ERROR,
						      [WHERE_DURATION] = SIEVE_DURATION,
						      [WHERE_PID] = SIEVE_PID,
						      [WHERE_TID] = SIEVE_TID};
	const struct comparison *comparison = test->comparison;

	if (test->subject > (has_ids ? WHERE_TID : WHERE_DURATION) || !comparison->is_number)
		return ANSWER_MAYBE;
	*out = (struct sieve_test){.mask = UINT64_MAX, .operand = operands[test->subject]};
	return set_range(out, comparison->relation, comparison->number,
			 test->subject != WHERE_DURATION)
		       ? ANSWER_YES
		       : ANSWER_MAYBE;
}

static bool ask(void *context, size_t index)
{
	const struct reduction *reduction = context;

	if (reduction->bits[index])
		return reduction->held & reduction->bits[index];
	return where_test_counts(&reduction->where->tests[index], reduction->answers[index]);
}

struct sieve where_sieve(struct where *where, const struct syscall *syscall, enum abi abi,
			 bool has_ids)
{
	size_t count = where->parsed.count;
	struct reduction reduction = {where, xcalloc(count, sizeof(enum where_answer)),
				      xcalloc(count, sizeof(unsigned)), 0};
	struct sieve sieve = {0};

	for (size_t i = 0; i < count; i++) {
		struct where_test *test = &where->tests[i];
		enum where_answer *answer = &reduction.answers[i];
		struct sieve_test found;

		if (test->subject == WHERE_CALL) {
			*answer = comparison_test_string(test->comparison, syscall_name(syscall))
					  ? ANSWER_YES
					  : ANSWER_NO;
			continue;
		}
		*answer = test->subject == WHERE_ARGUMENT ? of_argument(test, syscall, abi, &found)
							  : of_common(test, has_ids, &found);
		if (*answer == ANSWER_YES && sieve.count < SIEVE_TESTS) {
			reduction.bits[i] = 1U << sieve.count;
			sieve.tests[sieve.count++] = found;
		} else if (*answer == ANSWER_YES) {
			*answer = ANSWER_MAYBE;
		}
	}
	for (; reduction.held < 1U << sieve.count; reduction.held++)
		sieve.passes |= (uint32_t)probe_filter_holds(&where->parsed, ask, &reduction)
				<< reduction.held;
	free(reduction.answers);
	free(reduction.bits);
	return sieve;
}

static bool ask_of_success(void *context, size_t index)
{
	const struct where_test *test = &((const struct where *)context)->tests[index];

	return test->subject == WHERE_ERRNO ? comparison_test_number(test->comparison, 0, true)
					    : where_test_counts(test, ANSWER_MAYBE);
}

bool where_needs_failure(const struct where *where)
{
	return !probe_filter_holds(&where->parsed, ask_of_success, (void *)where);
}
