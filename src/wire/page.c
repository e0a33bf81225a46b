/*
 * libtraceevent's kbuffer is not used here: it trusts the lengths in a page, and misses a loss
 * when the page starts with a time extend. The layout is in tracefs's events/header_event.
 */
#include "wire/page.h"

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

/* A record, or one of the markers between records. */
struct page_item {
	uint32_t type;
	const uint8_t *data;
	size_t size;
};

static bool is_time(uint32_t type)
{
	return type == KBUFFER_TYPE_TIME_EXTEND || type == KBUFFER_TYPE_TIME_STAMP;
}

static inline bool next_item(struct page_cursor *cursor, struct page_item *item)
{
	if (cursor->end - cursor->at < 8)
		return false;
	uint32_t header = load32(cursor->at);
	uint32_t type = header & ((1U << TYPE_BITS) - 1);
	uint64_t delta = header >> TYPE_BITS;

	*item = (struct page_item){type, cursor->at + 4, (size_t)type * 4};
	if (is_time(type)) {
		delta += (uint64_t)load32(item->data) << DELTA_BITS;
		item->size = 4;
	} else if (type == 0 || type == KBUFFER_TYPE_PADDING) {
		/* Padding with no delta fills the rest of the page. */
		if ((type && !delta) || load32(item->data) < 4)
			return false;
		item->size = ((size_t)load32(item->data) - 4 + 3) & ~(size_t)3;
		item->data += 4;
	}
	if (item->size > (size_t)(cursor->end - item->data))
		return false;
	cursor->at = item->data + item->size;
	if (type == KBUFFER_TYPE_TIME_STAMP) {
		cursor->time &= ~STAMP_MASK;
		cursor->padding_time = 0;
	}
	cursor->time += delta;
	cursor->padding_time += type == KBUFFER_TYPE_PADDING ? delta : 0;
	return true;
}

bool page_next(struct page_cursor *cursor, struct record *record)
{
	struct page_item item;

	while (next_item(cursor, &item)) {
		if (item.type >= KBUFFER_TYPE_PADDING || item.size < COMMON_FIELDS_SIZE)
			continue;
		record->time = cursor->time;
		record->data = item.data;
		record->size = (uint32_t)item.size;
		return true;
	}
	cursor->at = cursor->end;
	return false;
}
