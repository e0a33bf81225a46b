/* Decides the tests that --where makes on a held call's numbers. */
#pragma once

#include "records.bpf.h"

static __always_inline uint64_t operand_of(const struct step_machine *machine, uint32_t operand,
					   int64_t result, bool failed)
{
	const uint64_t *registers = __builtin_assume_aligned(machine->pieces, sizeof(uint64_t));

	if (operand < SIEVE_RESULT) {
		barrier_var(operand);
		return registers[operand & 7];
	}
	if (operand == SIEVE_RESULT)
		return failed ? UINT64_MAX : (uint64_t)result;
	if (operand == SIEVE_ERROR)
		return failed ? (uint64_t)-result : 0;
	if (operand == SIEVE_DURATION)
		return bpf_ktime_get_ns() - machine->record.time;
	return operand == SIEVE_TID ? (uint32_t)machine->record.kernel_tid
				    : bpf_get_current_pid_tgid() >> 32;
}

/* It is a function of its own, so that the verifier goes through its branches only once. */
__noinline int passes_sieve(uint32_t index, int64_t result, uint32_t failed)
{
	const struct step_machine *machine = machine_of(MACHINE_OF_ENTRY);
	const struct sieve *sieve = &table.sifting.sieves[index & (SIEVES_MAX - 1)];
	uint32_t held = 0;

	for (uint32_t i = 0; machine && i < SIEVE_TESTS && i < sieve->count; i++) {
		const struct sieve_test *test = &sieve->tests[i];
		uint64_t value = operand_of(machine, test->operand, result, failed) & test->mask;

		held |= (((value ^ test->sign) - test->sign - test->low <= test->span) ^
			 test->is_reversed)
			<< i;
	}
	return (int)(sieve->passes >> held & 1);
}

static __always_inline bool may_be_wanted(const struct capture_record *entry, int64_t result,
					  bool failed)
{
	uint64_t number = (uint32_t)entry->value;

	if (!failed && !table.sifting.shows_successful)
		return false;
	barrier_var(number);
	uint32_t index =
		number < STEP_CALL_NUMBERS
			? table.sifting.sieve_of[entry->flags & CAPTURED_COMPAT ? 1 : 0][number]
			: 0;

	return !index || passes_sieve(index, result, failed);
}
