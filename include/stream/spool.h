/*
 * The queue of blocks from the reader to the decoder: memory first, then an unlinked temporary
 * file, so that slow output costs delay and not records. One thread puts, and one takes.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/text.h"

#define SPOOL_BLOCK_SIZE ((size_t)256 * 1024)

struct spool;

/* A spool whose file may grow to limit bytes. NULL on failure. */
struct spool *spool_create(uint64_t limit, struct error *error);
/* Neither thread may use it any more. */
void spool_destroy(struct spool *spool);

/* Takes the block's contents and leaves it empty. Waits while the spool is full. */
void spool_put(struct spool *spool, struct text *block);
/* No more will be put. */
void spool_close(struct spool *spool);

/* Readable when there may be something to take. */
int spool_fd(const struct spool *spool);
/* Replaces the block's contents with the oldest ones; false if there are none now. */
bool spool_take(struct spool *spool, struct text *block);
/* The taker has given up: whatever is put from now on is dropped. */
void spool_abandon(struct spool *spool);
/* Closed, and empty. */
bool spool_is_done(struct spool *spool);
/* The bytes that wait to be taken. */
uint64_t spool_backlog(struct spool *spool);
/* Why it was ever full: an errno from its file, EOVERFLOW at the limit, or 0. */
int spool_trouble(struct spool *spool);
/* Where the file is made: $TMPDIR, or else /tmp. */
const char *spool_directory(void);
