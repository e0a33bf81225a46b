/* The wait status with which a thread ended. Each is negative if it is not known. */
#pragma once

#include "base/map.h"
#include "tracker/decoder.h"

struct ends {
	struct tracker *tracker;
	struct map statuses; /* in a replay, what the live run looked up */
};

/* From all that is known, as the thread's exit record comes. */
int ends_final_status(struct ends *ends, struct thread *thread, uint64_t time);
/* From the running system alone. */
int ends_look_up(struct ends *ends, const struct thread *thread, uint64_t time);
void ends_take_note(struct ends *ends, const struct record *note);
void ends_free(struct ends *ends);
