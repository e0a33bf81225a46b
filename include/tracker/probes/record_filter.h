/* Applies the filter of an event or a probe to its records, where the kernel cannot. */
#pragma once

#include "probes/filter.h"
#include "tracker/probes/probe_values.h"

/* Starts as all zeros, which lets every record pass. */
struct record_filter {
	struct probe_filter parsed;
	struct filter_subject *subjects; /* of its comparisons */
};

/*
 * Replaces the filter with text, in the kernel's syntax. For a probe, site describes the values,
 * and must outlast the filter; for a tracepoint it is NULL.
 */
void record_filter_set(struct record_filter *filter, const char *text, struct tep_event *format,
		       const struct site_description *site);
/* A record passes too if the answer lies in the part of a string that was not copied. */
bool record_filter_passes(const struct record_filter *filter, const struct thread *thread,
			  const struct record *record);
void record_filter_clear(struct record_filter *filter);
