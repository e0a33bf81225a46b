/* Keeps the time of day right across summer time, a suspend and a clock that is set. */
#pragma once

#include "wire/note.h"

/* Starts as all zeros. */
struct clock_watch {
	struct note_clock told;
	uint64_t next_look;
};

/* Fills in the clock's part of a NOTE_START. */
void clock_watch_start(struct clock_watch *watch, struct note_start *start);
/* Posts a NOTE_CLOCK if what has been told is no longer right, or soon will not be. */
void clock_watch_poll(struct clock_watch *watch, const struct notes *notes);
