/* Counts and durations by name, behind -c, --report latency and the prompt. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* A sink that counts and prints nothing. The rest show its state at any moment. */
struct sink *statistics_create(const struct config *config);
/* The table of -c. Appends nothing if nothing was counted. */
void statistics_summary(const struct sink *sink, struct text *out);
/* The percentiles and the histogram of each call whose name is, or matches, glob. */
bool statistics_histogram(const struct sink *sink, const char *glob, struct text *out,
			  struct error *error);
/* The names counted so far, then NULL. A name may come more than once. */
const char *statistics_name(const struct sink *sink, size_t index);

/* Checks -S and -U. */
bool summary_check(const struct config *config, struct error *error);
