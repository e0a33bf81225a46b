#include "source/perf/counters.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "model/counter_names.h"
#include "source/perf/counter_events.h"
#include "source/perf/perf_open.h"
#include "source/perf/thread_events.h"

struct counter {
	struct event_row row;
	struct counter_event event;
	struct note_named_counter total;
	bool is_needed; /* or else it is left out where the kernel refuses it */
	bool was_open;
};

struct counters {
	struct source source;
	struct source *thread_events;
	const struct notes *notes;
	struct counter *items; /* unless they are named, by enum counter_id */
	size_t count;
	bool named;
};

static const char *advice(int code)
{
	if (code == EACCES || code == EPERM)
		return "run as root, or lower the sysctl kernel.perf_event_paranoid";
	if (code == EMFILE)
		return "raise the limit on open files (ulimit -n)";
	return "--counters needs a kernel with CONFIG_PERF_EVENTS";
}

/* Each driver has its own way to say that it has no such event. */
static bool means_lacking(int code)
{
	return code == ENOENT || code == EOPNOTSUPP || code == EINVAL || code == ENODEV ||
	       code == ENXIO;
}

static bool refused(void *context, struct error *error)
{
	const struct counter *counter = context;

	return (!counter->is_needed && errno != EMFILE) ||
	       fail(error, "cannot open a performance counter for %s: %m; %s", counter->total.name,
		    advice(errno));
}

static void add_to_total(void *context, int fd)
{
	struct counter *counter = context;
	uint64_t reading[3];

	counter->was_open = true;
	if (read(fd, reading, sizeof(reading)) != sizeof(reading))
		return;
	counter->total.value += reading[0];
	counter->total.enabled_ns += reading[1];
	counter->total.running_ns += reading[2];
}

static void post_totals(struct source *source)
{
	const struct counters *counters = (struct counters *)source;
	struct text note = {0};

	for (uint32_t i = 0; i < counters->count; i++) {
		const struct counter *counter = &counters->items[i];
		struct note_named_counter total = counter->total;

		if (counter->event.scale != 1)
			total.value = (uint64_t)((double)total.value * counter->event.scale);
		struct note_counter usual = {i, 0, total.value, total.enabled_ns, total.running_ns};

		if (counters->named)
			text_add(&note, &total, sizeof(total));
		else if (counter->was_open)
			text_add(&note, &usual, sizeof(usual));
	}
	notes_post(counters->notes, counters->named ? NOTE_NAMED_COUNTERS : NOTE_COUNTERS,
		   text_string(&note), note.len);
	text_free(&note);
}

static void destroy(struct source *source)
{
	struct counters *counters = (struct counters *)source;

	for (size_t i = 0; i < counters->count; i++)
		thread_events_close(counters->thread_events, &counters->items[i].row);
	free(counters->items);
	free(counters);
}

/* Tries the event on this thread. A tracepoint is spared that, since closing one is slow. */
static bool is_lacking(const struct counter_event *event)
{
	if (event->lacking || event->attr.type == PERF_TYPE_TRACEPOINT)
		return event->lacking;
	struct perf_event_attr attr = event->attr;

	attr.disabled = true;
	int fd = perf_open(attr, 0, -1);

	if (fd < 0)
		return means_lacking(errno);
	close(fd);
	return false;
}

static bool open_counter(struct counters *counters, struct counter *counter, const char *name,
			 struct text *remarks, struct error *error)
{
	static const struct row_kind kind = {"counters", ROW_FROM_EXEC, refused,
					     .ended = add_to_total};

	if (!counter_event_find(&counter->event, name, COUNTER_UNITS, error))
		return false;
	snprintf(counter->total.name, sizeof(counter->total.name), "%s", name);
	counter->total.lacking = counters->named && is_lacking(&counter->event);
	if (counter->total.lacking) {
		text_printf(remarks, "this machine has no counter %s\n", name);
		return true;
	}
	counter->is_needed = counters->named || counter->event.attr.type == PERF_TYPE_SOFTWARE;
	counter->row = (struct event_row){&kind, counter, .attributes = counter->event.attr};
	counter->row.attributes.read_format =
		PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return thread_events_open(counters->thread_events, &counter->row, error);
}

struct source *counters_create(struct source *thread_events, const struct notes *notes,
			       const struct words *names, struct text *remarks, struct error *error)
{
	static const struct source_ops ops = {.settle = post_totals, .destroy = destroy};
	struct counters *counters = xcalloc(1, sizeof(*counters));

	*counters = (struct counters){.source.ops = &ops,
				      .thread_events = thread_events,
				      .notes = notes,
				      .count = names->count ? names->count : COUNTER_IDS,
				      .named = names->count};
	counters->items = xcalloc(counters->count, sizeof(*counters->items));
	for (size_t i = 0; i < counters->count; i++) {
		const char *name = names->count ? names->items[i] : counter_usual_name(i);

		if (!open_counter(counters, &counters->items[i], name, remarks, error)) {
			destroy(&counters->source);
			return NULL;
		}
	}
	return &counters->source;
}
