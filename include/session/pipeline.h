/* All that lies between the events and the outputs, live or in a replay. */
#pragma once

#include "model/config.h"
#include "output/needs.h"
#include "output/rotation.h"
#include "recording/flight.h"
#include "recording/recording.h"
#include "tracker/tracker.h"

struct loss_totals {
	struct sink sink;
	uint64_t counts[LOST_KINDS];
	uint64_t uncounted_gaps;
	uint64_t returns;
};

struct pipeline {
	const struct config *config;
	struct output output;
	struct error files_error; /* of -ff */
	struct rotation rotation;
	struct recording recording;
	struct flight_writer dump_writer; /* set before the start, if there is a flight recorder */
	bool records_renames; /* likewise, if the recording learns of them only from /proc */
	struct flight *flight;
	struct flight *past; /* for the prompt to look back at, where there is no other */
	struct config past_config;
	struct tape
		*tapes[2]; /* of the recording or the flight recorder, and of the past; or NULL */
	struct notes lookups; /* into those */
	struct text remarks;  /* lines for the user, which a live run takes as they come */
	struct loss_totals losses;
	struct sink *statistics;     /* for the prompt, or NULL */
	struct redaction *redaction; /* or NULL */
	struct sink *filter;
	struct sink *slice;	  /* ahead of the filter in a replay; else NULL */
	struct sink *causes;	  /* of --why-failed, or NULL */
	struct notes annotations; /* likewise */
	struct tracker *tracker;
	struct tracker **ended; /* of earlier streams. The sinks still use their names */
	size_t ended_count;
	struct record_sink input; /* once it has started */
};

/* Whether -o names a file that each dump of the flight recorder can replace. */
bool config_dumps_to_files(const struct config *config);

/* Opens the files. On failure the pipeline must still be closed. */
bool pipeline_open(struct pipeline *pipeline, const struct config *config, struct error *error);
/* Empties them, which is left until all else has been found in order. */
bool pipeline_begin(struct pipeline *pipeline, struct error *error);
/* A live run passes its oracle; a replay has none. The own sinks come after all others. */
void pipeline_start(struct pipeline *pipeline, const struct tracker_oracle *oracle,
		    struct sinks own);
/* Ends the stream's threads, and has input take another. The pipeline must not be recording. */
void pipeline_start_again(struct pipeline *pipeline, bool after_gap);
/* Whether path, which may be NULL, names one of its files. */
bool pipeline_writes(const struct pipeline *pipeline, const char *path);
/* An output cannot be written any more. */
bool pipeline_has_failed(const struct pipeline *pipeline);
/* Whether --syscall-limit has been reached. */
bool pipeline_has_enough(const struct pipeline *pipeline);
/* Ends the open calls, and writes the reports. */
void pipeline_finish(struct pipeline *pipeline);
/* Appends a line for each kind of loss that there was. */
void pipeline_describe_losses(const struct pipeline *pipeline, struct text *out);
/* Reports the first output that failed. */
bool pipeline_close(struct pipeline *pipeline, struct error *error);
