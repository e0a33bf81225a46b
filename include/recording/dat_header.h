/* The head of a trace.dat of version 6, as trace-cmd.dat.v6(5) lays it out. */
#pragma once

#include "base/map.h"
#include "recording/journal.h"
#include "wire/record.h"

/* Then the machine. It stands among the printk formats, which trace-cmd split keeps. */
#define DAT_MACHINE_SIGN "0x0 : \"systrail on "

/* What other tools need beside the pages, gathered from the stream. */
struct dat_header {
	struct text *formats; /* payloads of NOTE_FORMAT */
	size_t format_count;
	struct map format_ids; /* a set, of those that came in the stream */
	const char *machine;   /* or NULL */
	struct map comms;      /* by thread id */
};

/* Begins with the formats of recording/dat_records.h. */
void dat_header_init(struct dat_header *header);
/* Takes the machine, the format or the thread's name that a record holds. */
void dat_header_learn(struct dat_header *header, const struct record *record);
/* Whether the file is to have the stream's records of this format. */
bool dat_header_has_format(const struct dat_header *header, uint16_t id);
/* Appends the head of the file. Its length does not depend on the values in the extents. */
void dat_header_put(struct text *out, const struct dat_header *header, uint32_t page_size,
		    const struct journal_option *option, const struct dat_extent *cpus,
		    uint32_t cpu_count);
void dat_header_free(struct dat_header *header);

/* Reads the file's option of ours; false if it has none. */
bool dat_header_find_journal(struct window *file, struct journal_option *option);
/* Where the last page of any CPU ends; 0 if the head cannot be read. */
uint64_t dat_header_pages_end(struct window *file);
