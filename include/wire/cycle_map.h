/* Turns readings of the processor's cycle counter, with which a page may be stamped, into time. */
#pragma once

#include <stdint.h>

struct cycle_sample {
	uint64_t cycles;
	uint64_t ns;
};

/* A straight line through the newest sample. Starts as all zeros. */
struct cycle_map {
	struct cycle_sample newest;
	struct cycle_sample anchor; /* an older one, from which the rate is measured */
	double ns_per_cycle;
};

/* CLOCK_MONOTONIC when the counter read cycles. */
static inline uint64_t cycle_map_ns(const struct cycle_map *map, uint64_t cycles)
{
	double offset = (double)(int64_t)(cycles - map->newest.cycles) * map->ns_per_cycle;

	return offset > -(double)map->newest.ns ? map->newest.ns + (uint64_t)(int64_t)offset : 0;
}
