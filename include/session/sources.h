/* Chooses a run's capture, and opens its sources. No other part of the session knows their kinds.
 */
#pragma once

#include "model/config.h"
#include "source/capture.h"
#include "source/tracefs/pid_list.h"

struct opened_sources {
	struct sources sources;
	struct capture *capture;
	struct source *mappings, *sampler,
		*watchpoints;	 /* among the sources, or NULL if never needed */
	struct source *arrivals; /* likewise */
	struct error bpf_cause;	 /* why BPF was passed over; empty unless it was */
	struct text remarks;	 /* what else the user should know */
};

/* Whether the run has probes, or may come to have some. */
bool config_may_probe(const struct config *config);
/* Whether samples are all that is wanted, so that syscalls must not be slowed. */
bool config_only_samples(const struct config *config);
/* out starts as all zeros. What it holds afterwards is the caller's, even on failure. */
bool sources_open(struct opened_sources *out, const struct config *config, struct pid_list *pids,
		  struct error *error);
