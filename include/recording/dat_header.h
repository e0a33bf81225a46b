/* The head of a trace.dat of version 6, as trace-cmd.dat.v6(5) lays it out. */
#pragma once

#include "base/map.h"
#include "recording/journal.h"
#include "wire/field.h"

/* An event that tells a thread's name. */
struct naming_event {
	uint16_t id;
	struct field pid;
	struct field comm;
};

/* What other tools need beside the pages, gathered from the stream. Starts as all zeros. */
struct dat_header {
	struct text *formats; /* payloads of NOTE_FORMAT */
	size_t format_count;
	struct naming_event naming[2];
	struct map comms; /* by thread id */
};

/* Takes from one chunk the event formats and threads' names that it holds. */
void dat_header_learn(struct dat_header *header, const struct chunk *chunk, const uint8_t *payload);
/* Appends the head of the file. Its length does not depend on the values in the extents. */
void dat_header_put(struct text *out, const struct dat_header *header, uint32_t page_size,
		    struct dat_extent journal, const struct dat_extent *cpus, uint32_t cpu_count);
void dat_header_free(struct dat_header *header);

/* Where the file's option of ours says that its journal is; false if it has none. */
bool dat_header_find_journal(struct window *file, struct dat_extent *journal);
