#include "recording/squeezed.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/alloc.h"

#ifdef HAVE_ZSTD
#include <zstd.h>

#define FASTEST_LEVEL 1

struct squeezer {
	ZSTD_CCtx *context;
	size_t batch;
};

struct squeezer *squeezer_create(size_t batch)
{
	return xmemdup(&(struct squeezer){ZSTD_createCCtx(), batch}, sizeof(struct squeezer));
}

void squeezer_destroy(struct squeezer *squeezer)
{
	ZSTD_freeCCtx(squeezer->context);
	free(squeezer);
}

/* With this much room only a lack of memory can fail it, and then the chunks stay as they are. */
static void squeeze(struct squeezed *chunks, const struct squeezer *squeezer, bool all)
{
	if (!squeezer->context || chunks->fresh.len < (all ? 1 : squeezer->batch))
		return;
	size_t room = ZSTD_compressBound(chunks->fresh.len);
	size_t size = ZSTD_compressCCtx(squeezer->context, text_reserve(&chunks->frames, room),
					room, chunks->fresh.data, chunks->fresh.len, FASTEST_LEVEL);

	if (ZSTD_isError(size))
		return;
	chunks->frames.len += size;
	chunks->fresh.len = 0;
}

static void feed_frames(const struct text *frames, struct chunk_sink out)
{
	struct text plain = {0};

	for (size_t at = 0, size; at < frames->len; at += size) {
		const char *frame = frames->data + at;

		size = ZSTD_findFrameCompressedSize(frame, frames->len - at);
		size_t room = ZSTD_getFrameContentSize(frame, size);

		/* Only a lack of memory can fail it. */
		if (ZSTD_decompress(text_reserve(&plain, room), room, frame, size) != room)
			abort();
		plain.len = room;
		chunks_feed(&plain, plain.len, out);
		plain.len = 0;
	}
	text_free(&plain);
}
#else
struct squeezer *squeezer_create(size_t batch)
{
	(void)batch;
	return NULL;
}

void squeezer_destroy(struct squeezer *squeezer)
{
	(void)squeezer;
}

#define squeeze(chunks, squeezer, all) (void)(squeezer)
#define feed_frames(frames, out) (void)0
#endif

void squeezed_add(struct squeezed *chunks, struct squeezer *squeezer, const struct chunk *chunk,
		  const void *payload)
{
	chunks_add(&chunks->fresh, chunk, payload);
	chunks->plain_size += CHUNK_SPAN(chunk->size);
	squeeze(chunks, squeezer, false);
}

void squeezed_seal(struct squeezed *chunks, struct squeezer *squeezer)
{
	squeeze(chunks, squeezer, true);
	if (!chunks->fresh.len)
		text_free(&chunks->fresh);
}

void squeezed_feed(const struct squeezed *chunks, struct chunk_sink out)
{
	feed_frames(&chunks->frames, out);
	chunks_feed(&chunks->fresh, chunks->fresh.len, out);
}

void squeezed_free(struct squeezed *chunks)
{
	text_free(&chunks->frames);
	text_free(&chunks->fresh);
}
