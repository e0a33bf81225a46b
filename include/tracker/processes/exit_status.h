/* Works out the wait status with which a thread ended. A negative status means that it is unknown.
 */
#pragma once

#include "base/map.h"
#include "tracker/decoder.h"

/* Set tracker, and leave the rest zero. */
struct exit_statuses {
	struct tracker *tracker;
	struct map recorded; /* in a replay, what the live run looked up */
};

/* The status from all that is known, as the thread's exit record comes. */
int exit_statuses_settle(struct exit_statuses *statuses, struct thread *thread, uint64_t time);
/* The status from the running system alone, or in a replay from what that told the live run. */
int exit_statuses_look_up(struct exit_statuses *statuses, const struct thread *thread,
			  uint64_t time);
/* Keeps a NOTE_STATUS, and ignores any other note. */
void exit_statuses_take_note(struct exit_statuses *statuses, const struct record *note);
void exit_statuses_free(struct exit_statuses *statuses);
