/*
 * What each program did in each of two runs, and when it first did so. That does not depend on how
 * threads and processes took turns.
 */
#pragma once

#include "output/diff/gist.h"

struct ledger_entry {
	uint64_t request; /* the hash of the program and the request */
	uint64_t counts[RUNS];
	uint64_t firsts[RUNS]; /* places among the run's calls that matter */
	uint64_t sums[RUNS];   /* of an entry for many calls: their hashes added up */
	int32_t pids[RUNS];
	bool is_counted;
	char comm[16];
	char line[];
};

/* Starts as all zeros. */
struct ledger {
	struct map entries;
	struct map by_request[RUNS]; /* the run's first entry for each */
	uint64_t calls[RUNS];
	bool had_losses[RUNS];
	bool is_full[RUNS];
};

/* A sink that enters one run. RUN_A must come first. */
struct sink *ledger_sink(struct ledger *ledger, const struct accidents *accidents, enum run run);
void ledger_free(struct ledger *ledger);
