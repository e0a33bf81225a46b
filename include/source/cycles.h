/*
 * Turns readings of the processor's cycle counter into CLOCK_MONOTONIC. The kernel stamps a record
 * with cycles in much less time than with that clock, and the reader has time to spare.
 */
#pragma once

#include "wire/cycle_map.h"

/* The name of that clock in tracefs; NULL unless the kernel trusts it to agree across CPUs. */
const char *cycles_trace_clock(void);
struct cycle_sample cycles_sample(void);
/* The map can be used from the second sample on. */
void cycle_map_update(struct cycle_map *map, struct cycle_sample sample);
