/* The decoder of probes: it keeps their sites, and passes each record on to be paired. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder probe_calls_decoder;

struct probe_counts {
	uint64_t hits;
	uint64_t misses;
};

/* So far, for the probe with this number. */
struct probe_counts probe_calls_counts(const struct tracker *tracker, uint32_t number);
/* Takes a whole CAPTURED_OUTPUTS. */
void probe_calls_take_outputs(struct tracker *tracker, const struct thread *thread,
			      const struct capture_record *head, struct span pieces);
/* Takes the stack of a Go function that the thread has just entered; or NULL. */
struct call *probe_calls_held_stack(struct tracker *tracker, const struct thread *thread);
