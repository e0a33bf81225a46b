#include "source/perf/probe_hits.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "source/perf/hit_pages.h"
#include "source/perf/late_close.h"

struct handle {
	int fd;
	int32_t kernel_tid;
};

struct open_event {
	struct hit_event event; /* owns its filter */
	struct handle *handles;
	size_t count;
};

struct probe_hits {
	struct source source;
	struct probe_hits_options options;
	struct hit_pages pages;
	struct open_event *events;
	size_t count;
	bool is_on;
	uint64_t opened_at; /* when an event was last opened on all threads */
	struct map late;    /* for a thread that got them later than that, the time, by its id */
};

static int open_perf(const struct probe_hits *hits, struct perf_event_attr attributes, pid_t tid,
		     int cpu)
{
	attributes.size = sizeof(attributes);
	attributes.sample_period = 1;
	attributes.sample_type = HIT_SAMPLE_TYPE;
	attributes.inherit = hits->options.follow;
	attributes.disabled = attributes.use_clockid = attributes.sample_id_all = 1;
	attributes.clockid = CLOCK_MONOTONIC;
	return (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/*
 * To save time, the kernel lets a parent and a child trade their inherited events when one runs
 * after the other. A uprobe then takes the wrong process for gone, and removes its breakpoints. It
 * does not trade events whose samples have PERF_SAMPLE_READ, which Linux allows from 6.12 on.
 */
bool probe_hits_can_confine(struct source *source)
{
	int fd = open_perf(
		(struct probe_hits *)source,
		(struct perf_event_attr){PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}, 0, -1);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static bool open_on_cpu(struct probe_hits *hits, struct open_event *open,
			const struct source_thread *thread, int cpu)
{
	const struct hit_event *event = &open->event;
	int fd = open_perf(
		hits, (struct perf_event_attr){PERF_TYPE_TRACEPOINT, .config = (uint64_t)event->id},
		thread->tid, cpu);

	/* The CPU is offline, or the thread has gone. */
	if (fd < 0)
		return errno == ENODEV || errno == ESRCH;
	ARRAY_PUSH(open->handles, open->count, (struct handle){fd, thread->kernel_tid});
	if (event->take_over && open->count == 1)
		event->take_over(event->context, fd);
	return event->take_over ||
	       ((!event->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, event->filter)) &&
		!ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, hits->pages.rings.rings[cpu].fd) &&
		(!hits->is_on || !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0)));
}

static bool open_on_threads(struct probe_hits *hits, struct open_event *open,
			    const struct source_threads *threads, struct error *error)
{
	const struct perf_rings *rings = &hits->pages.rings;
	bool ok = true;

	for (size_t i = 0; ok && i < threads->count; i++) {
		const struct source_thread *thread = &threads->items[i];

		if (thread->origin == ORIGIN_ID_ONLY)
			continue;
		if (open->event.take_over)
			ok = open_on_cpu(hits, open, thread, -1);
		for (int cpu = 0; ok && !open->event.take_over && cpu < rings->cpus; cpu++)
			ok = !rings->rings[cpu].page || open_on_cpu(hits, open, thread, cpu);
	}
	return ok || fail(error, "cannot set a probe in a thread: perf_event_open: %m");
}

static bool is_among(const struct source_threads *threads, int32_t kernel_tid)
{
	for (size_t i = 0; threads && i < threads->count; i++)
		if (threads->items[i].kernel_tid == kernel_tid)
			return true;
	return false;
}

/* Closes the handles before index end, and those of these threads, which may be NULL. */
static void close_handles(struct probe_hits *hits, struct open_event *open, size_t end,
			  const struct source_threads *threads)
{
	size_t kept = 0;

	for (size_t i = 0; i < open->count; i++) {
		struct handle handle = open->handles[i];

		if (i >= end && !is_among(threads, handle.kernel_tid)) {
			open->handles[kept++] = handle;
			continue;
		}
		ioctl(handle.fd, PERF_EVENT_IOC_DISABLE, 0);
		hit_pages_expect(&hits->pages, handle.fd);
		close(handle.fd);
	}
	open->count = kept;
	if (kept && open->event.take_over)
		open->event.take_over(open->event.context, open->handles->fd);
}

static void close_event(struct probe_hits *hits, struct open_event *open)
{
	close_handles(hits, open, open->count, NULL);
	free(open->handles);
	free((char *)open->event.filter);
}

bool probe_hits_open(struct source *source, const struct hit_event *event, struct error *error)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	struct source_threads threads = hits->options.threads(hits->options.context);
	struct open_event open = {.event = *event};

	open.event.filter = event->filter ? xstrdup(event->filter) : NULL;
	bool ok = hit_pages_open(&hits->pages, error) &&
		  open_on_threads(hits, &open, &threads, error);

	if (ok)
		ARRAY_PUSH(hits->events, hits->count, open);
	else
		close_event(hits, &open);
	/* A command that is held has no children yet. */
	if (threads.count != 1 || threads.items->origin != ORIGIN_LAUNCHED)
		hits->opened_at = monotonic_ns();
	free(threads.items);
	return ok;
}

void probe_hits_close(struct source *source, int id)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	size_t kept = 0;

	for (size_t i = 0; i < hits->count; i++) {
		if (hits->events[i].event.id == id)
			close_event(hits, &hits->events[i]);
		else
			hits->events[kept++] = hits->events[i];
	}
	hits->count = kept;
}

void probe_hits_switch(struct source *source, bool on)
{
	struct probe_hits *hits = (struct probe_hits *)source;

	if (hits->is_on == on)
		return;
	hits->is_on = on;
	for (size_t i = 0; i < hits->count; i++) {
		const struct open_event *open = &hits->events[on ? i : hits->count - 1 - i];

		for (size_t j = 0; !open->event.take_over && j < open->count; j++) {
			ioctl(open->handles[j].fd,
			      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
			if (!on)
				hit_pages_expect(&hits->pages, open->handles[j].fd);
		}
	}
}

bool probe_hits_in_use(const struct source *source)
{
	return ((const struct probe_hits *)source)->count;
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	bool ok = true;

	for (size_t i = 0; ok && i < hits->count; i++)
		ok = open_on_threads(hits, &hits->events[i], threads, error);
	for (size_t i = 0; hits->count && i < threads->count; i++) {
		uint64_t now = monotonic_ns();

		free(map_remove(&hits->late, (uint32_t)threads->items[i].tid));
		map_put(&hits->late, (uint32_t)threads->items[i].tid, xmemdup(&now, sizeof(now)));
	}
	return ok;
}

bool probe_hits_renew(struct source *source, const struct source_thread *thread,
		      struct error *error)
{
	struct source_thread copy = *thread;

	return add(source, &(struct source_threads){&copy, 1}, error);
}

bool probe_hits_see_birth(struct source *source, const struct source_thread *thread, pid_t parent,
			  uint64_t time, struct error *error)
{
	/* A child takes its parent's events some time before its birth is recorded. */
	const uint64_t fork_ns = 100 * NS_PER_MS;
	struct probe_hits *hits = (struct probe_hits *)source;
	const uint64_t *late = map_get(&hits->late, (uint32_t)parent);

	if (time > hits->opened_at + fork_ns && (!late || time > *late))
		return true;
	return probe_hits_renew(source, thread, error);
}

/* Closing a thread's event would take it from its children too, so the others get new ones. */
static bool drop(struct source *source, const struct source_threads *gone, struct error *error)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	struct source_threads rest = {0};
	bool ok = true;

	if (hits->options.follow && hits->count) {
		rest = hits->options.threads(hits->options.context);
		for (size_t i = 0; i < rest.count; i++)
			if (is_among(gone, rest.items[i].kernel_tid))
				rest.items[i].origin = ORIGIN_ID_ONLY;
	}
	for (size_t i = 0; ok && i < hits->count; i++) {
		size_t old = hits->options.follow ? hits->events[i].count : 0;

		ok = open_on_threads(hits, &hits->events[i], &rest, error);
		close_handles(hits, &hits->events[i], ok ? old : 0, ok ? gone : NULL);
		hits->opened_at = monotonic_ns();
	}
	free(rest.items);
	return ok;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	(void)until;
	return hit_pages_drain(&((struct probe_hits *)source)->pages, outbox);
}

static void descriptors(struct source *source, struct poll_set *set)
{
	hit_pages_descriptors(&((struct probe_hits *)source)->pages, set);
}

static void settle(struct source *source)
{
	hit_pages_settle(&((struct probe_hits *)source)->pages);
}

static void destroy(struct source *source)
{
	struct probe_hits *hits = (struct probe_hits *)source;
	int *fds = NULL;
	size_t count = 0;

	for (struct open_event *open = hits->events; open < hits->events + hits->count; open++) {
		while (open->count)
			ARRAY_PUSH(fds, count, open->handles[--open->count].fd);
		close_event(hits, open);
	}
	late_close(fds, count);
	free(fds);
	hit_pages_destroy(&hits->pages);
	map_free(&hits->late, free);
	free(hits->events);
	free(hits);
}

struct source *probe_hits_create(const struct probe_hits_options *options)
{
	static const struct source_ops ops = {descriptors, drain, settle, add, drop, destroy};
	struct probe_hits *hits = xcalloc(1, sizeof(*hits));

	hits->source.ops = &ops;
	hits->options = *options;
	hit_pages_init(&hits->pages, options->notes, options->ring_size);
	return &hits->source;
}
