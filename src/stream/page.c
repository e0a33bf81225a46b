/*
 * libtraceevent's kbuffer is not used here: it trusts the lengths in a page, and misses a loss
 * when the page starts with a time extend. The layout is in tracefs's events/header_event.
 */
#include "stream/page.h"

#include <kbuffer.h>
#include <string.h>
#include <sys/param.h>

/* An absolute stamp holds the low 59 bits of the time. */
#define STAMP_MASK ((UINT64_C(1) << 59) - 1)
#define COMMON_FIELDS_SIZE 8

static uint32_t load32(const uint8_t *at)
{
	uint32_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

static uint64_t load64(const uint8_t *at)
{
	uint64_t value;

	memcpy(&value, at, sizeof(value));
	return value;
}

size_t page_used(const uint8_t *page, size_t size)
{
	if (size < PAGE_HEADER_SIZE)
		return 0;
	uint64_t commit = load64(page + 8);
	size_t count = commit & COMMIT_COUNT_STORED ? sizeof(uint64_t) : 0;

	return MIN(size, PAGE_HEADER_SIZE + (commit & COMMIT_LENGTH) + count);
}

void page_open(struct page_cursor *cursor, const uint8_t *page, size_t size)
{
	*cursor = (struct page_cursor){0};
	if (size < PAGE_HEADER_SIZE)
		return;
	uint64_t commit = load64(page + 8);
	size_t end = MIN(size, PAGE_HEADER_SIZE + (commit & COMMIT_LENGTH));

	cursor->at = page + PAGE_HEADER_SIZE;
	cursor->end = page + end;
	cursor->time = load64(page);
	cursor->lost = commit & COMMIT_LOST;
	if (cursor->lost && (commit & COMMIT_COUNT_STORED) && size - end >= sizeof(uint64_t))
		cursor->lost_count = load64(cursor->end);
}

bool page_next(struct page_cursor *cursor, struct record *record)
{
	while (cursor->end - cursor->at >= 8) {
		uint32_t header = load32(cursor->at);
		uint32_t type = header & ((1U << TYPE_BITS) - 1);
		uint64_t delta = header >> TYPE_BITS;
		const uint8_t *data = cursor->at + 4;
		size_t size = (size_t)type * 4;

		if (type == KBUFFER_TYPE_TIME_EXTEND || type == KBUFFER_TYPE_TIME_STAMP) {
			delta += (uint64_t)load32(data) << DELTA_BITS;
			cursor->time = type == KBUFFER_TYPE_TIME_EXTEND
					       ? cursor->time + delta
					       : (cursor->time & ~STAMP_MASK) | delta;
			if (type == KBUFFER_TYPE_TIME_STAMP)
				cursor->padding_ns = 0;
			cursor->at += 8;
			continue;
		}
		if (type == 0 || type == KBUFFER_TYPE_PADDING) {
			/* Padding with no delta fills the rest of the page. */
			if ((type && !delta) || load32(data) < 4)
				break;
			size = ((size_t)load32(data) - 4 + 3) & ~(size_t)3;
			data += 4;
		}
		if (size > (size_t)(cursor->end - data))
			break;
		cursor->at = data + size;
		cursor->time += delta;
		cursor->padding_ns += type == KBUFFER_TYPE_PADDING ? delta : 0;
		if (type == KBUFFER_TYPE_PADDING || size < COMMON_FIELDS_SIZE)
			continue;
		record->time = cursor->time;
		record->data = data;
		record->size = (uint32_t)size;
		return true;
	}
	cursor->at = cursor->end;
	return false;
}
