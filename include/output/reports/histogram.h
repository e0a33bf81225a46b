/* The spread of durations, in memory that does not grow with their number. */
#pragma once

#include "base/text.h"

/* Each power of two is cut into this many buckets, whose middles are within 1% of any member. */
#define HISTOGRAM_STEP_BITS 6
#define HISTOGRAM_OCTAVES (65 - HISTOGRAM_STEP_BITS)

/* Starts as all zeros. */
struct histogram {
	uint64_t count;
	uint64_t min;
	uint64_t max;
	uint64_t *octaves[HISTOGRAM_OCTAVES];
};

/* Counts one duration. */
void histogram_add(struct histogram *histogram, uint64_t ns);
/* The smallest duration that percent of them do not exceed; 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *histogram, unsigned percent);
/* A bar for each power of two, from the shortest duration to the longest. */
void histogram_draw(const struct histogram *histogram, struct text *out);
void histogram_free(struct histogram *histogram);
