#include "source/perf/hit_pages.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

#define PAGE_LIMIT 4096

struct hit_sample {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time, id, count;
	uint32_t size;
	uint16_t type; /* the record begins here */
};

struct last_hit {
	uint64_t time, id;
	uint32_t tid;
	uint16_t type;
};

void hit_pages_init(struct hit_pages *pages, const struct notes *notes, uint64_t ring_size)
{
	while (ring_size & (ring_size - 1))
		ring_size &= ring_size - 1;
	perf_rings_init(&pages->rings, ring_size);
	pages->notes = notes;
	pages->last = xcalloc((size_t)pages->rings.cpus, sizeof(*pages->last));
}

bool hit_pages_open(struct hit_pages *pages, struct error *error)
{
	struct perf_event_attr owner = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};

	if (pages->rings.fd_count || perf_rings_open(&pages->rings, owner, 0))
		return true;
	error_set(error, "cannot make rings for probes: perf_event_open: %m");
	perf_rings_close(&pages->rings);
	return false;
}

void hit_pages_expect(struct hit_pages *pages, int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) == sizeof(count) && !ioctl(fd, PERF_EVENT_IOC_RESET, 0))
		__atomic_fetch_add(&pages->expected, count, __ATOMIC_RELAXED);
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

/* A thread may have an event of its own and its parent's too, and then each hit comes twice. */
static void take_sample(struct hit_pages *pages, int cpu, const struct hit_sample *sample)
{
	struct last_hit *last = &pages->last[cpu];

	pages->accounted++;
	if (sample->tid == last->tid && sample->type == last->type && sample->id != last->id)
		return;
	*last = (struct last_hit){MAX(sample->time, MAX(last->time, pages->outbox->mark)),
				  sample->id, sample->tid, sample->type};
	if (cpu != pages->cpu ||
	    pages->builder.page.len + sample->size + PAGE_OVERHEAD > PAGE_LIMIT)
		send_page(pages);
	pages->cpu = cpu;
	page_builder_record(&pages->builder, last->time,
			    (const char *)sample + offsetof(struct hit_sample, type), sample->size);
}

static void take_record(void *context, int cpu, const struct perf_event_header *header, bool full)
{
	struct hit_pages *pages = context;
	struct note_lost lost = {.cpu = (uint32_t)cpu};

	if (header->type == PERF_RECORD_SAMPLE)
		take_sample(pages, cpu, (const struct hit_sample *)header);
	else if (header->type == PERF_RECORD_LOST)
		lost.count = ((const struct perf_lost *)header)->count;
	/* The count comes only with a later record, but no call may be paired across the gap. */
	if (!full && !lost.count)
		return;
	uint64_t since = MAX(pages->last[cpu].time + 1, pages->outbox->mark);

	pages->accounted += lost.count;
	pages->last[cpu].tid = 0;
	lost.until = full ? monotonic_ns() : since;
	pages->notes->post(pages->notes->context, NOTE_LOST, since, &lost, sizeof(lost));
}

size_t hit_pages_drain(struct hit_pages *pages, struct outbox *outbox)
{
	pages->outbox = outbox;
	size_t bytes = perf_rings_drain(&pages->rings, take_record, pages);

	send_page(pages);
	return bytes;
}

void hit_pages_descriptors(struct hit_pages *pages, struct poll_set *set)
{
	pthread_mutex_lock(&pages->rings.lock);
	for (int cpu = 0; cpu < pages->rings.cpus; cpu++)
		if (pages->rings.rings[cpu].page)
			ARRAY_PUSH(set->items, set->count,
				   (struct pollfd){pages->rings.rings[cpu].fd, POLLIN, 0});
	pthread_mutex_unlock(&pages->rings.lock);
}

void hit_pages_settle(struct hit_pages *pages)
{
	uint64_t expected = __atomic_load_n(&pages->expected, __ATOMIC_RELAXED);
	struct note_lost lost = {.count = expected - pages->accounted};

	if (expected > pages->accounted)
		notes_post(pages->notes, NOTE_LOST, &lost, sizeof(lost));
}

void hit_pages_destroy(struct hit_pages *pages)
{
	perf_rings_destroy(&pages->rings);
	text_free(&pages->builder.page);
	free(pages->last);
}
