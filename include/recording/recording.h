/* The file of --record: whole, or through a tape that leaves calls out or splits it into parts. */
#pragma once

#include "base/numbered.h"
#include "recording/tape.h"

/* Starts as all zeros, which stands for no recording. */
struct recording {
	const struct config *config;
	struct recorder *recorder;
	struct tape *tape; /* or NULL */
	struct numbered files;
	struct tape_opening opening;
	uint64_t opening_size;
	struct error error; /* of a part that is complete, or that could not be begun */
};

bool recording_open(struct recording *recording, const struct config *config, struct error *error);
/* Empties the file, or under --rotate moves it aside. */
bool recording_begin(struct recording *recording, struct error *error);
/* Makes the tape if one is needed. sieved says whether the filters are to be obeyed. */
void recording_start(struct recording *recording, bool sieved, struct sinks *sinks);
/* For tracker_options.lookups, unless there is a tape; or NULL. */
const struct notes *recording_lookups(struct recording *recording);
/* Takes each chunk, before the merge does. */
void recording_feed(struct recording *recording, const struct chunk *chunk, const void *payload);
bool recording_failed(const struct recording *recording);
/* Completes the file. Call it after the tracker has finished. */
bool recording_close(struct recording *recording, struct error *error);
