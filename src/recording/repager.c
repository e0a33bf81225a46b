#include "recording/repager.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "recording/page_builder.h"

#define PAGE_LIMIT 4096
#define CAPTURES_LIMIT 32768

struct unsent {
	uint16_t cpu;
	struct page_builder builder;
	struct text captures;
};

static void send_bytes(const struct repager *repager, enum chunk_kind kind, uint16_t cpu,
		       struct text *bytes)
{
	uint64_t time;

	if (!bytes->len)
		return;
	/* Both a page and a capture record start with their time. */
	memcpy(&time, bytes->data, sizeof(time));
	repager->out.feed(repager->out.context,
			  &(struct chunk){kind, cpu, (uint32_t)bytes->len, time}, bytes->data);
	bytes->len = 0;
}

static void send_page(const struct repager *repager, struct unsent *unsent)
{
	send_bytes(repager, CHUNK_PAGE, unsent->cpu, &unsent->builder.page);
	page_builder_clear(&unsent->builder);
}

static struct unsent *unsent_of(struct repager *repager, uint16_t cpu)
{
	struct unsent *unsent = map_get(&repager->cpus, cpu);

	if (!unsent) {
		unsent = xcalloc(1, sizeof(*unsent));
		unsent->cpu = cpu;
		map_put(&repager->cpus, cpu, unsent);
	}
	return unsent;
}

void repager_add(void *context, const struct record *record)
{
	struct repager *repager = context;

	if (record->kind == RECORD_NOTE) {
		repager->out.feed(repager->out.context,
				  &(struct chunk){CHUNK_NOTE, (uint16_t)record->value, record->size,
						  record->time},
				  record->data);
		return;
	}
	struct unsent *unsent = unsent_of(repager, record->cpu);
	struct page_builder *builder = &unsent->builder;

	if (record->kind == RECORD_CAPTURE) {
		if (unsent->captures.len + record->size > CAPTURES_LIMIT)
			send_bytes(repager, CHUNK_CAPTURE, unsent->cpu, &unsent->captures);
		text_add(&unsent->captures, record->data, record->size);
		return;
	}
	if (record->kind == RECORD_LOST || builder->closed || record->time < builder->time ||
	    builder->page.len + record->size + PAGE_OVERHEAD > PAGE_LIMIT)
		send_page(repager, unsent);
	if (record->kind == RECORD_LOST)
		page_builder_lost(builder, record->time, record->value);
	else
		page_builder_record(builder, record->time, record->data, record->size);
}

void repager_flush(struct repager *repager, uint64_t mark)
{
	size_t cursor = 0;

	for (struct unsent *unsent; (unsent = map_next(&repager->cpus, &cursor));) {
		send_bytes(repager, CHUNK_CAPTURE, unsent->cpu, &unsent->captures);
		send_page(repager, unsent);
	}
	if (mark)
		repager->out.feed(repager->out.context,
				  &(struct chunk){.kind = CHUNK_MARK, .time = mark}, NULL);
}

static void free_unsent(void *item)
{
	struct unsent *unsent = item;

	text_free(&unsent->builder.page);
	text_free(&unsent->captures);
	free(unsent);
}

void repager_free(struct repager *repager)
{
	map_free(&repager->cpus, free_unsent);
}
