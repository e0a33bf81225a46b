#include "source/perf/counters.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "model/counter_names.h"
#include "source/perf/counter_events.h"

struct counter {
	const char *name;
	struct counter_event event;
	int *fds; /* one for each thread or CPU */
	size_t fd_count;
};

struct counters {
	struct source source;
	const struct notes *notes;
	struct counter *items; /* unless they are named, by enum counter_id */
	size_t count;
	bool named;
	bool follow;
};

/* Each thread takes several descriptors, so a large process soon passes the usual soft limit. */
static bool raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
		return false;
	limit.rlim_cur = limit.rlim_max;
	return !setrlimit(RLIMIT_NOFILE, &limit);
}

static int open_counter(struct perf_event_attr attr, pid_t tid, int cpu)
{
	long fd;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	do
		fd = syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	while (fd < 0 && errno == EMFILE && raise_descriptor_limit());
	return (int)fd;
}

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

static bool add(struct counters *counters, pid_t tid, int cpu, bool at_exec, struct error *error)
{
	for (size_t i = 0; i < counters->count; i++) {
		struct counter *counter = &counters->items[i];
		struct perf_event_attr attr = counter->event.attr;

		if (counter->event.lacking)
			continue;
		attr.disabled = attr.enable_on_exec = at_exec;
		attr.inherit = counters->follow && tid > 0;
		int fd = open_counter(attr, tid, cpu);

		if (fd >= 0)
			ARRAY_PUSH(counter->fds, counter->fd_count, fd);
		else if (errno == ESRCH || (errno == ENODEV && cpu >= 0))
			continue; /* the thread has gone, or the CPU is offline */
		else if (counters->named || attr.type == PERF_TYPE_SOFTWARE || errno == EMFILE)
			return fail(error, "cannot open a performance counter for %s: %m; %s",
				    counter->name, advice(errno));
	}
	return true;
}

static bool add_threads(struct source *source, const struct source_threads *threads,
			struct error *error)
{
	for (size_t i = 0; i < threads->count; i++) {
		const struct source_thread *thread = &threads->items[i];

		if (thread->origin != ORIGIN_ID_ONLY &&
		    !add((struct counters *)source, thread->tid, -1,
			 thread->origin == ORIGIN_LAUNCHED, error))
			return false;
	}
	return true;
}

bool counters_add_machine(struct source *source, struct error *error)
{
	struct counters *counters = (struct counters *)source;
	long cpus = sysconf(_SC_NPROCESSORS_CONF);

	for (int cpu = 0; cpu < cpus; cpu++)
		if (!add(counters, -1, cpu, false, error))
			return false;
	return true;
}

static struct note_named_counter read_total(const struct counter *counter)
{
	struct note_named_counter total = {.lacking = counter->event.lacking};

	snprintf(total.name, sizeof(total.name), "%s", counter->name);
	for (size_t i = 0; i < counter->fd_count; i++) {
		uint64_t reading[3];

		if (read(counter->fds[i], reading, sizeof(reading)) != sizeof(reading))
			continue;
		total.value += reading[0];
		total.enabled_ns += reading[1];
		total.running_ns += reading[2];
	}
	if (counter->event.scale != 1)
		total.value = (uint64_t)((double)total.value * counter->event.scale);
	return total;
}

static void post_totals(struct source *source)
{
	const struct counters *counters = (struct counters *)source;
	struct text note = {0};

	for (uint32_t i = 0; i < counters->count; i++) {
		struct note_named_counter total = read_total(&counters->items[i]);
		struct note_counter usual = {i, 0, total.value, total.enabled_ns, total.running_ns};

		if (counters->named)
			text_add(&note, &total, sizeof(total));
		else if (counters->items[i].fd_count)
			text_add(&note, &usual, sizeof(usual));
	}
	notes_post(counters->notes, counters->named ? NOTE_NAMED_COUNTERS : NOTE_COUNTERS,
		   text_string(&note), note.len);
	text_free(&note);
}

static void destroy(struct source *source)
{
	struct counters *counters = (struct counters *)source;

	for (size_t i = 0; i < counters->count; i++) {
		for (size_t at = 0; at < counters->items[i].fd_count; at++)
			close(counters->items[i].fds[at]);
		free(counters->items[i].fds);
	}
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
	int fd = open_counter(attr, 0, -1);

	if (fd < 0)
		return means_lacking(errno);
	close(fd);
	return false;
}

struct source *counters_create(const struct notes *notes, const struct config *config,
			       struct text *remarks, struct error *error)
{
	static const struct source_ops ops = {
		.settle = post_totals, .add = add_threads, .destroy = destroy};
	const struct words *names = &config->counter_names;
	struct counters *counters = xcalloc(1, sizeof(*counters));

	*counters = (struct counters){.source.ops = &ops,
				      .notes = notes,
				      .count = names->count ? names->count : COUNTER_IDS,
				      .named = names->count,
				      .follow = config->target.follow};
	counters->items = xcalloc(counters->count, sizeof(*counters->items));
	for (size_t i = 0; i < counters->count; i++) {
		struct counter *counter = &counters->items[i];

		counter->name = names->count ? names->items[i] : counter_usual_name(i);
		if (!counter_event_find(&counter->event, counter->name, COUNTER_UNITS, error)) {
			destroy(&counters->source);
			return NULL;
		}
		counter->event.lacking = counters->named && is_lacking(&counter->event);
		if (counter->event.lacking)
			text_printf(remarks, "this machine has no counter %s\n", counter->name);
	}
	return &counters->source;
}
