/*
 * Turns readings of the processor's cycle counter into CLOCK_MONOTONIC. The kernel stamps a record
 * with cycles in much less time than with that clock, and the reader has time to spare.
 */
#pragma once

#include <stdbool.h>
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

/* The name of that clock in tracefs; NULL unless the kernel trusts it to agree across CPUs. */
const char *cycles_trace_clock(void);
struct cycle_sample cycles_sample(void);
/* The map can be used from the second sample on. */
void cycle_map_update(struct cycle_map *map, struct cycle_sample sample);

static inline uint64_t cycle_map_ns(const struct cycle_map *map, uint64_t cycles)
{
	double offset = (double)(int64_t)(cycles - map->newest.cycles) * map->ns_per_cycle;

	return offset > -(double)map->newest.ns ? map->newest.ns + (uint64_t)(int64_t)offset : 0;
}
