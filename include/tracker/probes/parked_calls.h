/* Calls that may yet return, but are on no thread's stack. They are found by their frames. */
#pragma once

#include "tracker/probes/probe_sites.h"

enum parking {
	PARKED_SUSPENDED, /* a coroutine's, whose end is still to be shown */
	PARKED_ENDED,	  /* it has been shown as over, which a return may yet disprove */
	PARKED_QUIET,	  /* only its return is to be shown */
};

struct parked_call {
	struct held_call held;
	enum parking why;
	int32_t pid;
	uint64_t frame;
	uint64_t return_address;
	struct parked_call *next; /* under the same key, and older */
};

/* Starts as all zeros. */
struct parked_calls {
	struct map by_frame;
};

/* Takes over the call's record. */
void parked_add(struct parked_calls *parked, const struct parked_call *call);
/* The newest call with this frame, or with after the next one; NULL if there is none. */
struct parked_call *parked_find(const struct parked_calls *parked, int32_t pid, uint64_t frame,
				const struct parked_call *after);
/* Shows that it ended so, if that is still to be shown, and frees it. */
void parked_end(struct parked_calls *parked, struct parked_call *call, struct thread *thread,
		enum call_end end, uint64_t time);
/* Does so for all the calls of the thread's process, the oldest first. */
void parked_end_all(struct parked_calls *parked, struct thread *thread, enum call_end end,
		    uint64_t time);
void parked_free(struct parked_calls *parked);
