/* What travels from the reader through the spool to the merge, and what a recording stores. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text.h"
#include "wire/version.h"

/* The values are stored in recordings. */
enum chunk_kind {
	CHUNK_PAGE = 1, /* one ring page of CPU `id` as the kernel gave it, less its unused tail */
	CHUNK_NOTE = 2, /* a note of type `id` that takes effect at `time` */
	CHUNK_MARK = 3, /* every record and note before `time` has been sent */
	CHUNK_CAPTURE = 4, /* records of the BPF capture from CPU `id`; see wire/capture.h */
	CHUNK_RECORDS = 5, /* only in recordings: see wire/recording.h */
};

/* In the id of a CHUNK_PAGE: it was put together from that CPU's hits of uprobes. */
#define PAGE_OF_HITS 0x8000

/* Followed by size bytes, then padding to a multiple of 8. */
struct chunk {
	uint16_t kind;
	uint16_t id;
	uint32_t size;
	uint64_t time;
};

STORED_SIZE(struct chunk, 16);

/* The room that a chunk with a payload of this size takes. */
#define CHUNK_SPAN(size) (sizeof(struct chunk) + (((size_t)(size) + 7) & ~(size_t)7))

/* Whatever takes chunks in. */
struct chunk_sink {
	void (*feed)(void *context, const struct chunk *chunk, const void *payload);
	void *context;
};

/* Appends a chunk to a block of them. Its first argument is a struct text, so it can be a sink. */
static inline void chunks_add(void *block, const struct chunk *chunk, const void *payload)
{
	text_add(block, chunk, sizeof(*chunk));
	if (payload)
		text_add(block, payload, chunk->size);
	text_repeat(block, '\0', CHUNK_SPAN(chunk->size) - sizeof(*chunk) - chunk->size);
}

/* Feeds the chunks in the first size bytes of such a block. */
static inline void chunks_feed(const struct text *block, size_t size, struct chunk_sink sink)
{
	struct chunk chunk;

	for (size_t at = 0; at < size; at += CHUNK_SPAN(chunk.size)) {
		memcpy(&chunk, block->data + at, sizeof(chunk));
		sink.feed(sink.context, &chunk, block->data + at + sizeof(chunk));
	}
}
