#include "recording/journal.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#define READ_AHEAD ((size_t)256 * 1024)
#define LANES 4

static uint64_t mix(uint64_t sum, uint64_t word)
{
	sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return sum ^ sum >> 32;
}

/* Independent lanes keep the multiplier busy, so this costs less than the copy to the file. */
uint32_t journal_checksum(const void *bytes, size_t size)
{
	uint64_t lanes[LANES] = {1, 2, 3, 4};
	uint64_t words[LANES];
	uint64_t sum = size;
	const uint8_t *at = bytes;

	for (; size >= sizeof(words); size -= sizeof(words), at += sizeof(words)) {
		memcpy(words, at, sizeof(words));
#pragma GCC unroll 4
		for (size_t i = 0; i < LANES; i++)
			lanes[i] = mix(lanes[i], words[i]);
	}
	memset(words, 0, sizeof(words));
	if (size)
		memcpy(words, at, size);
	for (size_t i = 0; i < LANES; i++)
		sum = mix(sum, mix(lanes[i], words[i]));
	return (uint32_t)sum;
}

static uint32_t header_sum(const struct entry *entry)
{
	return journal_checksum(entry, offsetof(struct entry, header_sum));
}

void journal_put_header(struct text *out)
{
	const struct journal_header header = {JOURNAL_MAGIC, JOURNAL_VERSION};

	text_add(out, &header, sizeof(header));
}

void journal_put(struct text *out, const struct chunk *chunk, const void *payload)
{
	struct entry entry = {*chunk, journal_checksum(payload, chunk->size), 0};

	entry.header_sum = header_sum(&entry);
	text_add(out, &entry, sizeof(entry));
	text_add(out, payload, chunk->size);
	text_repeat(out, '\0', ENTRY_SPAN(chunk->size) - sizeof(entry) - chunk->size);
}

static void fill(struct window *window, uint64_t offset, size_t size)
{
	struct text *buffer = &window->buffer;

	window->start = offset;
	buffer->len = 0;
	text_reserve(buffer, size);
	while (buffer->len < size) {
		ssize_t got = pread(window->fd, buffer->data + buffer->len, size - buffer->len,
				    (off_t)(window->base + offset + buffer->len));

		if (got > 0)
			buffer->len += (size_t)got;
		else if (!got || errno != EINTR)
			return;
	}
}

const uint8_t *window_at(struct window *window, uint64_t offset, size_t size)
{
	if (offset > window->end || size > window->end - offset)
		return NULL;
	if (!window->buffer.data || offset < window->start ||
	    offset + size > window->start + window->buffer.len)
		fill(window, offset, MIN(MAX(size, READ_AHEAD), window->end - offset));
	if (offset + size > window->start + window->buffer.len) {
		/* The file has shrunk, or the disk has failed. */
		window->end = window->start + window->buffer.len;
		return NULL;
	}
	return (const uint8_t *)window->buffer.data + (offset - window->start);
}

uint32_t journal_open(struct journal_reader *reader, int fd, uint64_t offset, uint64_t end)
{
	return journal_open_at(reader, fd, 0, offset, end);
}

uint32_t journal_open_at(struct journal_reader *reader, int fd, uint64_t base, uint64_t offset,
			 uint64_t end)
{
	struct journal_header header;

	*reader = (struct journal_reader){.window = {.fd = fd, .end = end, .base = base},
					  .offset = offset + sizeof(header)};
	const uint8_t *bytes = window_at(&reader->window, offset, sizeof(header));

	if (!bytes || memcmp(bytes, JOURNAL_MAGIC, sizeof(JOURNAL_MAGIC)) != 0)
		return 0;
	memcpy(&header, bytes, sizeof(header));
	return header.version;
}

const uint8_t *journal_next(struct journal_reader *reader, struct entry *entry)
{
	const uint8_t *bytes;

	for (reader->skipped = false;
	     (bytes = window_at(&reader->window, reader->offset, sizeof(*entry)));
	     reader->skipped = true) {
		memcpy(entry, bytes, sizeof(*entry));
		if (entry->header_sum != header_sum(entry) ||
		    entry->chunk.size > JOURNAL_PAYLOAD_MAX) {
			reader->offset += 8;
			continue;
		}
		bytes = window_at(&reader->window, reader->offset + sizeof(*entry),
				  entry->chunk.size);
		if (!bytes)
			break;
		reader->offset += ENTRY_SPAN(entry->chunk.size);
		if (entry->payload_sum == journal_checksum(bytes, entry->chunk.size))
			return bytes;
	}
	return NULL;
}

void journal_close(struct journal_reader *reader)
{
	text_free(&reader->window.buffer);
}
