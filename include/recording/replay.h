/* Reads a recording, or another tool's trace.dat, back into the stream. It needs no rights. */
#pragma once

#include "base/error.h"
#include "recording/reading.h"
#include "wire/record.h"

struct replay;

struct replay_listener {
	struct record_sink records;
	bool (*wants_more)(void *context);
	void *context;
};

/* Which part of which trace a recording holds. All zeros if its format does not tell. */
struct replay_span {
	int64_t run;   /* the same in all parts and dumps of one trace */
	uint64_t from; /* 0 if it begins with the trace */
	uint64_t until;
};

/* Fails if the file cannot be read or is of another kind. "-" is standard input. */
struct replay *replay_open(const char *path, struct error *error);
/* Whether the file has another recording after this one, as cat makes it. */
bool replay_has_next(const struct replay *replay);
/* Opens that. It can be read for as long as the file's first is open. */
struct replay *replay_open_next(const struct replay *replay, struct error *error);
/* This reads the whole recording. */
struct replay_span replay_span(const struct replay *replay);
/* Whether path, which may be NULL, names the file being read, so that writing would destroy it. */
bool replay_reads(const struct replay *replay, const char *path);
/*
 * Feeds the file's chunks as they are. Unless the result is REPLAY_DONE, error has the message for
 * the user. With progress, a replay that takes a while shows how far it is, if stderr is a
 * terminal.
 */
enum replay_result replay_run(struct replay *replay, struct replay_consumer consumer, bool progress,
			      struct error *error);
/* The same, as the records that a tracker takes, whatever the file's format. */
enum replay_result replay_records(struct replay *replay, struct replay_listener listener,
				  bool progress, struct error *error);
/* Takes NULL too. */
void replay_close(struct replay *replay);
