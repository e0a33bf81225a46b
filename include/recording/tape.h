/*
 * The stream as the tracker has seen it, made into chunks. Every recording is written through it.
 * It can leave calls out, and it can be cut at any mark so that each part replays alone.
 */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "tracker/tracker.h"
#include "wire/chunk.h"

struct tape;

struct tape_listener {
	struct chunk_sink out;
	/* The tracker has come to this time, and the tape may be cut. May be NULL. */
	void (*reached)(void *context, uint64_t time);
};

/* What a part must begin with. Starts as all zeros; text_free() its state. */
struct tape_opening {
	uint64_t time;
	size_t standing; /* how much of the notes that hold for the whole trace there was */
	struct text state;
};

/* Whether the filters hide calls that a recording would otherwise hold. */
bool tape_would_thin(const struct config *config);
/* With thins, it adds a sink to those behind the filter. */
struct tape *tape_create(const struct config *config, bool thins, struct tape_listener listener,
			 struct sinks *sinks);
/* For tracker_options.lookups. */
const struct notes *tape_lookups(struct tape *tape);
/* For notes that go into the stream just ahead of the record that the tracker is taking. */
struct notes tape_annotations(struct tape *tape);
/* Takes the stream in place of the tracker, and passes it on to next: that or another tape. */
struct record_sink tape_consumer(struct tape *tape, struct tracker *tracker,
				 struct record_sink next);
/* Sends all that is still on its way. */
void tape_flush(struct tape *tape);
/* Flushes, and saves the opening for a part that begins now. Only from listener.reached(). */
void tape_cut(struct tape *tape, uint64_t now, struct tape_opening *opening);
void tape_put_opening(const struct tape *tape, const struct tape_opening *opening,
		      struct chunk_sink out);
/* Accepts NULL. */
void tape_destroy(struct tape *tape);
