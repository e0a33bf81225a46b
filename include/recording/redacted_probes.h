/* Takes the target's bytes out of the records of tracefs: those of probes, and of its capture. */
#pragma once

#include "base/map.h"
#include "tracker/tracker.h"

#define REDACTED "<redacted>"

/* Starts as all zeros. */
struct redacted_probes {
	struct map of_probes, of_capture; /* sets of the ids of events */
	bool has_left_out;
};

/* Learns from a note. True if it has posted what takes the note's place. */
bool redacted_probes_take_note(struct redacted_probes *probes, const struct record *note,
			       const struct notes *out);
/* Points the record at a copy in room, if it had any such bytes. False if it must go whole. */
bool redacted_probes_clear(const struct redacted_probes *probes, const struct tracker *tracker,
			   struct record *record, struct text *room);
/* For a new stream. */
void redacted_probes_forget(struct redacted_probes *probes);
