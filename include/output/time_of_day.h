/* The stream's times as -t, -tt and -ttt show them. */
#pragma once

#include "model/config.h"
#include "wire/note.h"

static inline struct note_clock time_of_day_start(const struct note_start *start)
{
	return (struct note_clock){start->wall_offset_ns, .utc_offset_s = start->utc_offset_s};
}

/* Changes the clock, if this note is such a change. */
void time_of_day_take_note(struct note_clock *clock, enum note_type type, const uint8_t *payload,
			   size_t size);
void time_of_day_put(struct text *out, const struct text_config *config,
		     const struct note_clock *clock, uint64_t time);
