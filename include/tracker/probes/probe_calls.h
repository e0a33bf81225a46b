/* Pairs the records of probes into calls. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder probe_calls_decoder;

struct probe_counts {
	uint64_t hits;
	uint64_t misses;
};

/* So far, for the probe with this number. */
struct probe_counts probe_calls_counts(const struct tracker *tracker, uint32_t number);

bool probe_call_in_kernel(const struct call *call);
/* Where a call probed at its entry will return to, as its stack held it then; else 0. */
uint64_t probe_call_return_address(const struct call *call);
/* Whether the kernel has replaced that address on the stack with its trampoline's. */
bool probe_call_is_diverted(const struct call *call);

/* The trampoline of user return probes starts a page, which real return addresses hardly do. */
static inline bool probe_is_trampoline(uint64_t address)
{
	return address && address % 4096 == 0;
}
