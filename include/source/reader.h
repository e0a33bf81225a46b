/* The thread that drains the rings, and the notes posted meanwhile, into the spool as chunks. */
#pragma once

#include "source/tracefs/rings.h"
#include "stream/spool.h"
#include "wire/note.h"

struct reader;

/* Run by the reader in each round, to post notes about the time that the round covers. */
struct reader_hook {
	void (*run)(void *context);
	void *context;
};

/* Notes can be posted from now on. */
struct reader *reader_create(struct spool *spool);
const struct notes *reader_notes(const struct reader *reader);
bool reader_start(struct reader *reader, struct rings *rings, struct reader_hook hook,
		  struct error *error);
/* Asks for a round at once: something has just happened that should not wait. */
void reader_nudge(struct reader *reader);
/* With tracing off: drains what is left, settles the losses, and closes the spool. */
void reader_stop(struct reader *reader);
/* Waits for the thread, so the spool must be done or abandoned. */
void reader_destroy(struct reader *reader);
