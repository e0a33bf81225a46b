/* The file of --record, and under --rotate its parts. */
#pragma once

#include "base/numbered.h"
#include "recording/tape.h"

/* Starts as all zeros, which stands for no recording. */
struct recording {
	const struct config *config;
	struct recorder *recorder;
	struct tape *tape; /* once it has started */
	struct numbered files;
	struct tape_opening opening;
	uint64_t opening_size;
	struct error error; /* of a part that is complete, or that could not be begun */
};

bool recording_open(struct recording *recording, const struct config *config, struct error *error);
/* Empties the file, or under --rotate moves it aside. */
bool recording_begin(struct recording *recording, struct error *error);
/* Makes the tape, if there is a recording. thins says whether the filters are to be obeyed. */
void recording_start(struct recording *recording, bool thins, struct sinks *sinks);
bool recording_failed(const struct recording *recording);
/* Completes the file. Call it after the tracker has finished. */
bool recording_close(struct recording *recording, struct error *error);
