/* Samples the stacks of threads while they run, by the clock of their CPU time. */
#pragma once

#include "source/capture.h"

#define SAMPLE_HZ_DEFAULT 999
#define SAMPLE_HZ_MAX 10000

/* A source that takes no samples yet. */
struct source *sampler_create(struct source *thread_events, const struct notes *notes,
			      struct capture *capture);
/* Samples the traced threads at this rate from now on, or with 0 no longer. */
bool sampler_set_rate(struct source *source, uint32_t hz, struct error *error);
