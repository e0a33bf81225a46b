/* The inside of the sinks in output/statistics.h. */
#pragma once

#include "output/reports/common.h"
#include "output/reports/histogram.h"
#include "output/reports/table.h"

/* The calls of one group never lie inside one another, probes aside, so their times add up. */
enum tally_group {
	GROUP_SYSCALLS,
	GROUP_SYSCALLS_32,
	GROUP_URING, /* these overlap */
	GROUP_PROBES,
	GROUP_EVENTS,
	GROUP_COUNT,
};

struct tally {
	struct table_row row;
	const char *name;
	enum tally_group group;
	uint64_t calls;
	uint64_t errors;
	uint64_t total_ns;
	uint64_t own_ns;
	struct histogram durations; /* of the calls that were timed */
};

struct statistics {
	struct report report;
	struct table tallies;
	struct map by_address[GROUP_COUNT]; /* of the name, which spares hashing its text */
	void (*render)(const struct sink *sink, struct text *out);
};

/* render is called at the end, to append to the output. */
struct sink *statistics_sink(const struct config *config, struct output *output,
			     void (*render)(const struct sink *sink, struct text *out));
