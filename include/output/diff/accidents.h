/* What differs between two runs of one job by accident: ids, addresses and temporary names. */
#pragma once

#include "base/map.h"
#include "model/sink.h"

enum run {
	RUN_A,
	RUN_B,
	RUNS,
};

/* Starts as all zeros. */
struct accidents {
	struct map ids;
	struct map made[RUNS];		/* the hashes of the names that may be temporary */
	struct text surroundings[RUNS]; /* as in NOTE_SURROUNDINGS */
	const char *folders[RUNS];	/* in those, or NULL */
};

/* A sink for a first look at one run. */
struct sink *accidents_survey(struct accidents *accidents, enum run run);
/* The value of one of the run's surroundings, such as "folder", whose name has this size; or NULL.
 */
const char *accidents_surrounding(const struct accidents *accidents, enum run run, const char *name,
				  size_t size);
/* Once both runs have been surveyed: appends the text with one spelling for each accident. */
void accidents_scrub(const struct accidents *accidents, const char *text, struct text *out);
void accidents_free(struct accidents *accidents);
