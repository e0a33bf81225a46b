/* The flight recorder: keeps the recent past in memory, and says when to write it out. */
#pragma once

#include "recording/tape.h"

struct flight;

struct flight_writer {
	/* Writes one dump, whose chunks flight_play() gives. */
	void (*write)(void *context, const char *description, bool requested);
	/* Told once: the size has made it forget part of the time that it was to keep. */
	void (*fall_short)(void *context, uint64_t held_ns);
	void *context;
};

/* Adds the sinks of the triggers. */
struct flight *flight_create(const struct config *config, struct flight_writer writer,
			     struct sinks *sinks);
/* The tape that it is fed by. The flight recorder owns it. */
struct tape *flight_tape(const struct flight *flight);
/* Asks for a dump of what led up to this time, whatever the triggers have done lately. */
void flight_request(struct flight *flight, uint64_t time, const char *cause);
/* Gives all that it holds, as a recording would have it. */
void flight_play(const struct flight *flight, struct chunk_sink out);
/* How far back it reaches, if it has forgotten anything; else 0. */
uint64_t flight_holds_only(const struct flight *flight);
/* After the tracker has finished: writes a dump that is due. */
void flight_finish(struct flight *flight);
/* Accepts NULL. */
void flight_destroy(struct flight *flight);
