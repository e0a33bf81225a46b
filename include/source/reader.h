/* The thread that drains the sources, and the notes posted meanwhile, into the spool as chunks. */
#pragma once

#include "source/source.h"

struct reader;

/* Notes can be posted from now on. */
struct reader *reader_create(struct spool *spool);
/* Where any thread may post a note, for as long as the reader lives. */
const struct notes *reader_notes(const struct reader *reader);
/* Starts the thread. The list must not change while it runs. */
bool reader_start(struct reader *reader, const struct sources *sources, struct error *error);
/* Asks for a round at once: something has just happened that should not wait. */
void reader_nudge(struct reader *reader);
/* Waits, for a tenth of a second at most, until all that is in the rings now has been read. */
void reader_catch_up(struct reader *reader);
/* With tracing off: drains what is left, settles the losses, and closes the spool. */
void reader_stop(struct reader *reader);
/* Waits for the thread, so the spool must be done or abandoned. */
void reader_destroy(struct reader *reader);
