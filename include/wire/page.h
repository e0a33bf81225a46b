/* Reads the records of one ring page, which may come from a damaged file. */
#pragma once

#include <stdbool.h>

#include "wire/record.h"

/* The time stamp and the commit word of a 64-bit kernel's page. */
#define PAGE_HEADER_SIZE 16
#define COMMIT_LOST (UINT64_C(1) << 31)
#define COMMIT_COUNT_STORED (UINT64_C(1) << 30)
#define COMMIT_LENGTH ((UINT64_C(1) << 27) - 1)
/* The first word of a record. */
#define TYPE_BITS 5
#define DELTA_BITS 27

struct page_cursor {
	const uint8_t *at;
	const uint8_t *end;
	uint64_t time;
	uint64_t padding_time; /* the time in discarded records since the last absolute stamp */
	bool lost;	       /* records were overwritten before this page */
	uint64_t lost_count;   /* 0 if the page had no room to say */
};

/* How many of the page's size bytes mean something. */
size_t page_used(const uint8_t *page, size_t size);
/* Sets the cursor before the first record of the page, which must outlive it. */
void page_open(struct page_cursor *cursor, const uint8_t *page, size_t size);
/* Sets the time, data and size of the next record; false at the end of the page. */
bool page_next(struct page_cursor *cursor, struct record *record);
