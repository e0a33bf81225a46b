/* A test on the numbers of one syscall, in a form that a BPF program can decide. */
#pragma once

#include <stdint.h>

#define SIEVE_TESTS 4
#define SIEVES_MAX 64

/* The first six are the call's registers. */
enum sieve_operand {
	SIEVE_RESULT = 6, /* -1 for a failure */
	SIEVE_ERROR,
	SIEVE_DURATION,
	SIEVE_PID,
	SIEVE_TID,
};

/* It holds if the operand, masked and given its sign, lies from low to low + span, which may wrap.
 */
struct sieve_test {
	uint64_t mask;
	uint64_t sign; /* the bit, or 0 */
	uint64_t low, span;
	uint32_t operand; /* enum sieve_operand */
	uint32_t is_reversed;
};

struct sieve {
	struct sieve_test tests[SIEVE_TESTS];
	uint32_t count;
	/* Bit N says whether a call may be shown if the tests that hold are those with a bit in N.
	 */
	uint32_t passes;
};
