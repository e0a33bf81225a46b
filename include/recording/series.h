/*
 * Any number of recordings, replayed as one. The parts and dumps of a trace are put in order of
 * time, and those that meet or overlap make one stream. Different traces keep the order given.
 */
#pragma once

#include "base/text.h"
#include "model/config.h"
#include "recording/replay.h"

struct series;

struct series_listener {
	/*
	 * Returns where the next stream goes, which needs a tracker of its own. With after_gap it
	 * is of the same trace as the one before, and what lay between them is missing.
	 */
	struct record_sink (*begin_stream)(void *context, bool after_gap);
	bool (*wants_more)(void *context);
	void *context;
};

/* Each file may hold several recordings, end to end. Fails as replay_open() does. */
struct series *series_open(const struct words *paths, struct error *error);
/* Whether path, which may be NULL, names one of the files. */
bool series_reads(const struct series *series, const char *path);
bool series_is_one_stream(const struct series *series);
/* Returns the worst result, and adds a line to messages for each that is not REPLAY_DONE. */
enum replay_result series_play(struct series *series, struct series_listener listener,
			       bool progress, struct text *messages);
/* Takes NULL too. */
void series_close(struct series *series);
