/* Chunks that are kept in memory, compressed where the build has libzstd. */
#pragma once

#include "base/text.h"
#include "wire/chunk.h"

/* Starts as all zeros. */
struct squeezed {
	struct text frames;
	struct text fresh; /* not compressed yet */
	uint64_t plain_size;
};

/* What compresses them. */
struct squeezer;

/* It lets no more than about this many bytes wait. */
struct squeezer *squeezer_create(size_t batch);
void squeezer_destroy(struct squeezer *squeezer);

void squeezed_add(struct squeezed *chunks, struct squeezer *squeezer, const struct chunk *chunk,
		  const void *payload);
/* No more will be added. */
void squeezed_seal(struct squeezed *chunks, struct squeezer *squeezer);
void squeezed_feed(const struct squeezed *chunks, struct chunk_sink out);
void squeezed_free(struct squeezed *chunks);

static inline uint64_t squeezed_size(const struct squeezed *chunks)
{
	return chunks->frames.len + chunks->fresh.len;
}
