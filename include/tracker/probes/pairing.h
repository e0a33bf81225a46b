/*
 * Pairs the entries and exits of functions on a thread, by their frames. A call's frame is the
 * stack pointer at the function's first instruction.
 */
#pragma once

#include "tracker/probes/parked_calls.h"

/* Starts as all zeros but for the tracker. */
struct pairing {
	struct tracker *tracker;
	struct parked_calls parked;
	bool has_misses;   /* some site has unreported ones */
	bool has_switched; /* a call that was taken for unwound has returned */
};

void pairing_enter(struct pairing *pairing, struct thread *thread, struct site *site,
		   const struct record *record);
void pairing_exit(struct pairing *pairing, struct thread *thread, const struct exit_users *users,
		  const struct record *record);
/* Whether this record of an entry is from the very place at which the innermost call will end. */
bool pairing_comes_early(const struct thread *thread, const struct site *site,
			 const struct record *record);
/* Ends the innermost calls that have had their return, or never will. */
void pairing_settle(struct pairing *pairing, struct thread *thread, uint64_t time);
/* The thread has run execve. */
void pairing_see_exec(struct thread *thread);
/* The thread begins a signal handler that may be on another stack. */
void pairing_see_signal_stack(struct thread *thread);

bool probe_call_in_kernel(const struct call *call);
/* Where a call probed at its entry will return to, as its stack held it then; else 0. */
uint64_t probe_call_return_address(const struct call *call);
/*
 * Whether the kernel has replaced that address on the stack with its trampoline's. Only older
 * recordings have such calls.
 */
bool probe_call_is_diverted(const struct call *call);

/* The trampoline of user return probes starts a page, which real return addresses hardly do. */
static inline bool probe_is_trampoline(uint64_t address)
{
	return address && address % 4096 == 0;
}
