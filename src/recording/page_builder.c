#include "recording/page_builder.h"

#include <kbuffer.h>

/* The longest record whose length fits in the type bits of its header. */
#define SHORT_RECORD_MAX ((size_t)28 * 4)

static void put32(struct text *page, uint64_t value)
{
	uint32_t word = (uint32_t)value;

	text_add(page, &word, sizeof(word));
}

static void begin(struct page_builder *builder, uint64_t time, uint64_t commit)
{
	text_add(&builder->page, &time, sizeof(time));
	text_add(&builder->page, &commit, sizeof(commit));
	builder->time = time;
}

static void commit(struct page_builder *builder)
{
	uint64_t length = builder->page.len - PAGE_HEADER_SIZE;

	memcpy(builder->page.data + sizeof(uint64_t), &length, sizeof(length));
}

static void extend_time(struct page_builder *builder, uint64_t time)
{
	uint64_t delta = time - builder->time;

	put32(&builder->page, delta << TYPE_BITS | KBUFFER_TYPE_TIME_EXTEND);
	put32(&builder->page, delta >> DELTA_BITS);
	builder->time = time;
}

void page_builder_lost(struct page_builder *builder, uint64_t time, uint64_t count)
{
	begin(builder, time, COMMIT_LOST | COMMIT_COUNT_STORED);
	text_add(&builder->page, &count, sizeof(count));
	builder->closed = true;
}

void page_builder_record(struct page_builder *builder, uint64_t time, const void *data, size_t size)
{
	size_t padded = (size + 3) & ~(size_t)3;
	bool is_short = padded && padded <= SHORT_RECORD_MAX;

	if (!builder->page.len)
		begin(builder, time, 0);
	if ((time - builder->time) >> DELTA_BITS)
		extend_time(builder, time);
	put32(&builder->page, (time - builder->time) << TYPE_BITS | (is_short ? padded / 4 : 0));
	if (!is_short)
		put32(&builder->page, padded + 4);
	text_add(&builder->page, data, size);
	text_repeat(&builder->page, '\0', padded - size);
	builder->time = time;
	commit(builder);
}

void page_builder_clear(struct page_builder *builder)
{
	builder->page.len = 0;
	builder->closed = false;
}
