/* Puts ring pages together, in the kernel's layout. Each page is a struct text, empty at first. */
#pragma once

#include <stdbool.h>

#include "base/text.h"
#include "wire/page.h"

/* What a page may take, beside the bytes added to it, for a time extend and a record's header. */
#define PAGE_OVERHEAD 20

struct page_builder {
	struct text page;
	uint64_t time; /* that of its last record */
	bool closed;   /* nothing more can follow in this page */
};

/* Starts an empty page that reports a loss, of count records or of an unknown number if 0. */
void page_builder_lost(struct page_builder *builder, uint64_t time, uint64_t count);
/* Adds a record. Time must not go back, and the page must not be closed. */
void page_builder_record(struct page_builder *builder, uint64_t time, const void *data,
			 size_t size);
/* Empties the page, so that the next one can begin. */
void page_builder_clear(struct page_builder *builder);
