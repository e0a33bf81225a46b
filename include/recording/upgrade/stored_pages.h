/* Fetches the pages that the journal of an older trace.dat only points to. */
#pragma once

#include <stdbool.h>

#include "recording/upgrade/old_layouts.h"

/* Set the first three, and leave the rest zero. */
struct stored_pages {
	int fd;
	uint64_t file_size;
	uint64_t base; /* where the recording begins in the file */
	uint64_t bytes_read;
	bool is_cut; /* a page lay beyond the end of the file */
	struct text page;
};

/* Makes the chunk that of pages->page. On failure it has the lost page's CPU and time. */
bool stored_pages_read(struct stored_pages *pages, struct chunk *chunk, const uint8_t *payload);
