#include "source/perf/probe_hits.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/perf/hit_pages.h"
#include "source/perf/late_close.h"
#include "source/perf/perf_open.h"
#include "source/perf/thread_events.h"

struct hit_row {
	struct event_row row;
	struct hit_pages *pages;
	char *filter;
	/* The last close of an event takes the kernel 0.1 s. This one makes all others quick. */
	int anchor;
};

struct probe_hits {
	struct source source;
	struct source *thread_events;
	struct hit_pages pages;
	struct hit_row **rows;
	size_t count;
};

static struct perf_event_attr attributes_of(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){type, .config = config, .sample_period = 1,
					.sample_type = HIT_SAMPLE_TYPE};
}

/*
 * To save time, the kernel lets a parent and a child trade their inherited events when one runs
 * after the other. A uprobe then takes the wrong process for gone, and removes its breakpoints. It
 * does not trade events whose samples have PERF_SAMPLE_READ, which Linux allows from 6.12 on.
 */
bool probe_hits_can_confine(struct source *source)
{
	struct perf_event_attr trial = attributes_of(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	trial.inherit = thread_events_follow(((struct probe_hits *)source)->thread_events);
	int fd = perf_open(trial, 0, -1);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool refused(void *context, struct error *error)
{
	(void)context;
	return fail(error, "cannot set a probe in a thread: perf_event_open: %m");
}

static bool opened(void *context, int fd)
{
	const struct hit_row *hit = context;

	return hit_pages_expect(hit->pages, fd) &&
	       (!hit->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, hit->filter));
}

static const struct row_kind with_records = {"probes", ROW_MAY_DOUBLE | ROW_WHILE_ON, refused,
					     .opened = opened};
static const struct row_kind taken_over = {"probes", ROW_MAY_DOUBLE | ROW_NEVER_ON,
					   .refused = refused};

/* Takes the breakpoints out, and returns the anchor. */
static int close_row(struct probe_hits *hits, struct hit_row *hit)
{
	int anchor = hit->anchor;

	thread_events_close(hits->thread_events, &hit->row);
	free(hit->filter);
	free(hit);
	return anchor;
}

bool probe_hits_open(struct source *source, const struct hit_event *event, struct error *error)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	struct perf_event_attr attributes =
		attributes_of(PERF_TYPE_TRACEPOINT, (uint64_t)event->id);
	int anchor = perf_open_idle(attributes);

	if (anchor < 0)
		return refused(NULL, error);
	struct hit_row *hit = xcalloc(1, sizeof(*hit));

	*hit = (struct hit_row){{event->take_over ? &taken_over : &with_records, hit, attributes,
				 .rings = event->take_over ? NULL : &hits->pages.rings},
				&hits->pages,
				event->filter ? xstrdup(event->filter) : NULL,
				anchor};
	if (event->take_over)
		event->take_over(event->context, anchor);
	if (!thread_events_open(hits->thread_events, &hit->row, error)) {
		close(close_row(hits, hit));
		return false;
	}
	ARRAY_PUSH(hits->rows, hits->count, hit);
	return true;
}

void probe_hits_close(struct source *source, int id)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	size_t kept = 0;

	for (size_t i = 0; i < hits->count; i++) {
		if (hits->rows[i]->row.attributes.config == (uint64_t)id)
			close(close_row(hits, hits->rows[i]));
		else
			hits->rows[kept++] = hits->rows[i];
	}
	hits->count = kept;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	(void)until;
	return hit_pages_drain(&((struct probe_hits *)source)->pages, outbox);
}

static void descriptors(struct source *source, struct poll_set *set, enum pause pause)
{
	if (pause == PAUSE_IDLE)
		perf_rings_descriptors(&((struct probe_hits *)source)->pages.rings, set);
}

static void settle(struct source *source)
{
	perf_rings_settle(&((struct probe_hits *)source)->pages.rings);
}

static void destroy(struct source *source)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	int *anchors = xcalloc(hits->count, sizeof(*anchors));

	for (size_t i = 0; i < hits->count; i++)
		anchors[i] = close_row(hits, hits->rows[i]);
	late_close(anchors, hits->count, 0);
	free(anchors);
	hit_pages_destroy(&hits->pages);
	free(hits->rows);
	free(hits);
}

struct source *probe_hits_create(struct source *thread_events, const struct notes *notes,
				 uint64_t ring_size)
{
	static const struct source_ops ops = {
		.descriptors = descriptors, .drain = drain, .settle = settle, .destroy = destroy};
	struct probe_hits *hits = xcalloc(1, sizeof(*hits));

	hits->source.ops = &ops;
	hits->thread_events = thread_events;
	hit_pages_init(&hits->pages, notes, ring_size);
	return &hits->source;
}
