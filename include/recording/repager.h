/* Undoes the merge: puts records back into pages and chunks, for a recording of only some. */
#pragma once

#include "base/map.h"
#include "wire/chunk.h"
#include "wire/record.h"

/* Starts as all zeros but for out. */
struct repager {
	struct chunk_sink out;
	struct map cpus;
};

/* Takes the records in the order that the merge gave them. The context is the repager. */
void repager_add(void *context, const struct record *record);
/* Sends all that it holds, and then a mark with this time unless that is 0. */
void repager_flush(struct repager *repager, uint64_t mark);
/* Drops what has not been sent. */
void repager_free(struct repager *repager);
