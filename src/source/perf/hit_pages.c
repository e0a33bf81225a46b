#include "source/perf/hit_pages.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"

#define PAGE_LIMIT 4096
#define COPIES_MAX 16

struct hit_sample {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time, id, count;
	uint32_t size;
	uint16_t type; /* the record begins here */
};

struct last_hit {
	uint64_t time;
	uint64_t ids[COPIES_MAX]; /* of the events that have told of it */
	size_t count;
	uint32_t tid;
	uint16_t type;
};

bool hit_pages_expect(struct hit_pages *pages, int fd)
{
	uint64_t now = monotonic_ns();
	uint64_t id;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return false;
	pthread_mutex_lock(&pages->rings.lock);
	map_put(&pages->opened_at, id, xmemdup(&now, sizeof(now)));
	pthread_mutex_unlock(&pages->rings.lock);
	return true;
}

static void send_page(struct hit_pages *pages)
{
	const struct text *page = &pages->builder.page;

	if (!page->len)
		return;
	memcpy(outbox_reserve(pages->outbox, page->len), page->data, page->len);
	outbox_commit(pages->outbox, (struct chunk){CHUNK_PAGE, PAGE_OF_HITS | (uint16_t)pages->cpu,
						    (uint32_t)page->len, pages->builder.time});
	page_builder_clear(&pages->builder);
}

/*
 * A thread may have an event of its own and inherited ones too. Each that was open at a hit tells
 * of it once, and they do so one after another.
 */
static bool is_copy(const struct hit_pages *pages, const struct last_hit *last,
		    const struct hit_sample *sample)
{
	if (sample->tid != last->tid || sample->type != last->type)
		return false;
	for (size_t i = 0; i < last->count; i++)
		if (last->ids[i] == sample->id)
			return false;
	const uint64_t *opened_at = map_get(&pages->opened_at, sample->id);

	return opened_at && *opened_at <= last->time;
}

static void take_record(void *context, int cpu, const struct perf_event_header *header)
{
	const struct hit_sample *sample = (const void *)header;
	struct hit_pages *pages = context;
	struct last_hit *last = &pages->last[cpu];

	if (header->type != PERF_RECORD_SAMPLE)
		return;
	if (is_copy(pages, last, sample)) {
		if (last->count < COPIES_MAX)
			last->ids[last->count++] = sample->id;
		return;
	}
	last->time = MAX(sample->time, MAX(last->time, pages->outbox->mark));
	last->ids[0] = sample->id;
	last->count = 1;
	last->tid = sample->tid;
	last->type = sample->type;
	if (cpu != pages->cpu ||
	    pages->builder.page.len + sample->size + PAGE_OVERHEAD > PAGE_LIMIT)
		send_page(pages);
	pages->cpu = cpu;
	page_builder_record(&pages->builder, last->time,
			    (const char *)sample + offsetof(struct hit_sample, type), sample->size);
}

/* No call may be paired across the gap, so that is told even before its count. */
static void take_loss(void *context, int cpu, uint64_t count)
{
	struct hit_pages *pages = context;
	uint64_t since = MAX(pages->last[cpu].time + 1, pages->outbox->mark);
	struct note_lost lost = {count, count ? since : monotonic_ns(), .cpu = (uint32_t)cpu};

	pages->last[cpu].tid = 0;
	pages->notes->post(pages->notes->context, NOTE_LOST, since, &lost, sizeof(lost));
}

void hit_pages_init(struct hit_pages *pages, const struct notes *notes, uint64_t ring_size)
{
	static const struct ring_reading reading = {take_record, take_loss,
						    PAGE_LIMIT + sizeof(struct hit_sample)};

	perf_rings_init(&pages->rings, ring_size, &reading, pages);
	pages->notes = notes;
	pages->last = xcalloc((size_t)pages->rings.cpus, sizeof(*pages->last));
}

size_t hit_pages_drain(struct hit_pages *pages, struct outbox *outbox)
{
	pages->outbox = outbox;
	size_t bytes = perf_rings_drain(&pages->rings);

	send_page(pages);
	return bytes;
}

void hit_pages_destroy(struct hit_pages *pages)
{
	perf_rings_destroy(&pages->rings);
	map_free(&pages->opened_at, free);
	text_free(&pages->builder.page);
	free(pages->last);
}
