/* Writes the flight recorder's dumps: each is a replay of what it holds, into the run's outputs. */
#pragma once

#include "session/pipeline.h"

struct flight_files {
	struct pipeline *live;
	struct numbered traces, recordings;
	unsigned written;
	unsigned triggered; /* of those, not asked for by a person */
	struct error error; /* of the last one that failed */
};

/* What the live pipeline's flight recorder is to call. */
struct flight_writer flight_files_init(struct flight_files *files, struct pipeline *live);
/* Gives all that a flight recorder holds to a pipeline that has started. */
void flight_files_feed(const struct flight *flight, struct pipeline *pipeline);
