/*
 * The journal: a header, then the stream's chunks in the order fed, each under a checksum. A
 * recording is one while it runs, and a finished trace.dat holds one that points to its pages.
 */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "wire/chunk.h"
#include "wire/page.h"

#define JOURNAL_MAGIC "\177systrail"
#define JOURNAL_VERSION 1
#define JOURNAL_PAYLOAD_MAX (UINT32_C(16) << 20)
#define JOURNAL_CPUS_MAX 8192

struct journal_header {
	char magic[12];
	uint32_t version;
};

/* Stored beside the values of enum chunk_kind. */
enum entry_kind {
	ENTRY_LOOKUP = 16,	/* a note that a replay delivers before all else */
	ENTRY_STORED_PAGE = 17, /* struct stored_page */
	ENTRY_END = 18,		/* the recording was closed in good order */
};

/* Followed by chunk.size bytes, then padding to a multiple of 8. */
struct entry {
	struct chunk chunk;
	uint32_t payload_sum;
	uint32_t header_sum; /* of all the above */
};

/* A CHUNK_PAGE whose bytes, but for the header, lie elsewhere in the file. */
struct stored_page {
	uint8_t header[PAGE_HEADER_SIZE];
	uint64_t offset;
	uint32_t size; /* with the header */
	uint32_t sum;
};

#define ENTRY_SPAN(size) (CHUNK_SPAN(size) + sizeof(struct entry) - sizeof(struct chunk))

uint32_t journal_checksum(const void *bytes, size_t size);
void journal_put_header(struct text *out);
void journal_put(struct text *out, const struct chunk *chunk, const void *payload);

/* Reads a file through a buffer. Set fd and end, and leave the rest zero. */
struct window {
	int fd;
	uint64_t end;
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
/* Returns the payload of the next entry that is whole, or NULL at the end. */
const uint8_t *journal_next(struct journal_reader *reader, struct entry *entry);
void journal_close(struct journal_reader *reader);
