/* Where the sources put what they have read: the block that goes to the spool next. */
#pragma once

#include "stream/spool.h"
#include "wire/chunk.h"
#include "wire/note.h"

struct outbox {
	struct spool *spool;
	struct text block;
	uint64_t mark; /* the time of the last CHUNK_MARK: nothing may be dated earlier */
};

/* Room for the payload of a chunk of up to size bytes. It may wait for the spool. */
uint8_t *outbox_reserve(struct outbox *outbox, size_t size);
/* Completes the chunk whose payload was written there. */
void outbox_commit(struct outbox *outbox, struct chunk chunk);
