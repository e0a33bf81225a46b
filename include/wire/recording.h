/*
 * How a recording lies in its file. The journal is a header, then the stream in the order that the
 * tracker saw it, as chunks under checksums. A recording is a bare journal while it runs. When it
 * is finished it is a trace.dat, in which an option of ours points to the journal.
 */
#pragma once

#include "wire/chunk.h"
#include "wire/page.h"

#define JOURNAL_MAGIC "\177systrail"
#define JOURNAL_PAYLOAD_MAX (UINT32_C(16) << 20)
#define JOURNAL_CPUS_MAX 8192

struct journal_header {
	char magic[12];
	uint32_t version;
};

/* Stored beside the values of enum chunk_kind. */
enum entry_kind {
	ENTRY_LOOKUP = 16, /* a note that a replay delivers before all else */
	ENTRY_END = 18,	   /* the recording was closed in good order */
};

/* Followed by chunk.size bytes, then padding to a multiple of 8. */
struct entry {
	struct chunk chunk;
	uint32_t payload_sum;
	uint32_t header_sum; /* of all the above */
};

/*
 * A CHUNK_RECORDS holds events and captures end to end, each with its own head. A record of tracefs
 * follows a head of this kind, whose value is its size.
 */
#define STORED_TRACEFS_RECORD 127

/* As the id of a CHUNK_RECORDS: it has one part of a single record, too large for its head's size.
 */
enum record_part {
	RECORD_PART_FIRST = 1 << 0,
	RECORD_PART_LATER = 1 << 1,
	RECORD_PART_LAST = 1 << 2,
};

/* The room that an entry with a payload of this size takes. */
#define ENTRY_SPAN(size) (CHUNK_SPAN(size) + sizeof(struct entry) - sizeof(struct chunk))

#define DAT_MAGIC "\x17\x08\x44tracing"
/* Far from trace-cmd's own, which count up from 1. Its readers pass over what they do not know. */
#define DAT_OPTION_JOURNAL 0x7379

/* A part of a trace.dat. */
struct dat_extent {
	uint64_t offset;
	uint64_t size;
};

/* The payload of DAT_OPTION_JOURNAL. */
struct journal_option {
	struct journal_header header;
	struct dat_extent extent;
	uint64_t file_size; /* not there before version 3 */
};

STORED_SIZE(struct journal_header, 16);
STORED_SIZE(struct entry, 24);
STORED_SIZE(struct dat_extent, 16);
STORED_SIZE(struct journal_option, 40);
