/*
 * The tracker turns events and records into threads and calls, and hands those to a sink. Its core
 * knows no event: it keeps the time, the threads and their open calls, and gives each record to the
 * decoders that asked for it. It makes no tracefs call, so it runs the same live and in replay.
 */
#pragma once

#include "tracker/options.h"
#include "wire/record.h"

struct tracker;

/* Copies the options. All that they point to must outlive the tracker. */
struct tracker *tracker_create(const struct tracker_options *options);
/* Takes the stream, in order of time. */
struct record_sink tracker_consumer(struct tracker *tracker);
/* Call once, at the end of the stream: ends the calls that are still open, and finishes the sink.
 */
void tracker_finish(struct tracker *tracker);
/* In place of that, if the sink is to go on with the stream of another tracker. */
void tracker_end_threads(struct tracker *tracker);
/* Frees the tracker and its decoders, but not the sink. Accepts NULL. */
void tracker_destroy(struct tracker *tracker);
