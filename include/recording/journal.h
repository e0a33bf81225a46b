/* Writes and reads a recording's journal, which wire/recording.h lays out. */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "wire/recording.h"

/* The sum that an entry holds of its payload and of its header. */
uint32_t journal_checksum(const void *bytes, size_t size);
/* Appends what a journal starts with. */
void journal_put_header(struct text *out);
/* Appends a chunk and its payload as one entry, with its checksums and padding. */
void journal_put(struct text *out, const struct chunk *chunk, const void *payload);

/* Reads a file through a buffer. Set fd, end and base, and leave the rest zero. */
struct window {
	int fd;
	uint64_t end;
	uint64_t base;	/* where offset 0 lies in the file */
	uint64_t start; /* of the buffer in the file */
	struct text buffer;
};

/* The size bytes at offset, valid until the next call; NULL if they cannot all be read. */
const uint8_t *window_at(struct window *window, uint64_t offset, size_t size);

struct journal_reader {
	struct window window;
	uint64_t offset;
	bool skipped; /* damage lay before the entry just read */
};

/* The journal's version, or 0 if none starts at offset. Close the reader in either case. */
uint32_t journal_open(struct journal_reader *reader, int fd, uint64_t offset, uint64_t end);
/* The same, with offsets that count from base. */
uint32_t journal_open_at(struct journal_reader *reader, int fd, uint64_t base, uint64_t offset,
			 uint64_t end);
/* Returns the payload of the next entry that is whole, or NULL at the end. */
const uint8_t *journal_next(struct journal_reader *reader, struct entry *entry);
/* Frees the reader's buffer. The descriptor stays open. */
void journal_close(struct journal_reader *reader);
