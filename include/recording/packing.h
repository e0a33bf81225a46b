/* Puts a stream of records into the chunks of a recording, and takes them out again. */
#pragma once

#include "wire/record.h"
#include "wire/recording.h"

/* Starts as all zeros but for out. */
struct packer {
	struct chunk_sink out;
	struct text records;
};

/* The context is the packer. */
void packer_add(void *context, const struct record *record);
/* Sends all that it holds, and then a mark with this time unless that is 0. */
void packer_flush(struct packer *packer, uint64_t mark);
/* Drops what has not been sent. */
void packer_free(struct packer *packer);

/* Starts as all zeros but for out. */
struct unpacker {
	struct record_sink out;
	struct text bytes;
	bool has_parts;
};

/* The context is the unpacker. A damaged chunk yields its readable records. */
void unpacker_feed(void *context, const struct chunk *chunk, const void *payload);
void unpacker_free(struct unpacker *unpacker);
