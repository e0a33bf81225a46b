#include "source/perf/counters.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"

static const struct {
	uint32_t type;
	uint32_t config;
} sources[COUNTER_IDS] = {
	[COUNTER_TASK_CLOCK] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
	[COUNTER_CONTEXT_SWITCHES] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
	[COUNTER_MIGRATIONS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
	[COUNTER_PAGE_FAULTS] = {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
	[COUNTER_CYCLES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
	[COUNTER_INSTRUCTIONS] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
	[COUNTER_BRANCHES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
	[COUNTER_BRANCH_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
	[COUNTER_CACHE_REFERENCES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
	[COUNTER_CACHE_MISSES] = {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
};

struct counter {
	enum counter_id id;
	int fd;
};

struct counters {
	struct source source;
	const struct notes *notes;
	struct counter *open;
	size_t count;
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

static int open_counter(struct perf_event_attr *attr, pid_t tid, int cpu)
{
	long fd;

	do
		fd = syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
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

static bool add(struct counters *counters, pid_t tid, int cpu, bool at_exec, struct error *error)
{
	for (enum counter_id id = 0; id < COUNTER_IDS; id++) {
		struct perf_event_attr attr = {
			.type = sources[id].type,
			.size = sizeof(attr),
			.config = sources[id].config,
			.read_format =
				PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = at_exec,
			.enable_on_exec = at_exec,
			.inherit = counters->follow && tid > 0,
		};
		int fd = open_counter(&attr, tid, cpu);

		if (fd >= 0)
			ARRAY_PUSH(counters->open, counters->count, (struct counter){id, fd});
		else if (errno == ESRCH ||
			 (errno == ENODEV && id == COUNTER_TASK_CLOCK && cpu >= 0))
			return true; /* the thread has gone, or the CPU is offline */
		else if (attr.type == PERF_TYPE_SOFTWARE || errno == EMFILE)
			return fail(error, "cannot open a performance counter: %m; %s",
				    advice(errno));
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

static void post_totals(struct source *source)
{
	const struct counters *counters = (struct counters *)source;
	struct note_counter totals[COUNTER_IDS] = {0};
	bool present[COUNTER_IDS] = {0};
	size_t count = 0;

	for (size_t i = 0; i < counters->count; i++) {
		enum counter_id id = counters->open[i].id;
		uint64_t reading[3];

		if (read(counters->open[i].fd, reading, sizeof(reading)) != sizeof(reading))
			continue;
		present[id] = true;
		totals[id].id = id;
		totals[id].value += reading[0];
		totals[id].enabled_ns += reading[1];
		totals[id].running_ns += reading[2];
	}
	for (enum counter_id id = 0; id < COUNTER_IDS; id++)
		if (present[id])
			totals[count++] = totals[id];
	notes_post(counters->notes, NOTE_COUNTERS, totals, count * sizeof(totals[0]));
}

static void destroy(struct source *source)
{
	struct counters *counters = (struct counters *)source;

	for (size_t i = 0; i < counters->count; i++)
		close(counters->open[i].fd);
	free(counters->open);
	free(counters);
}

struct source *counters_create(const struct notes *notes, bool follow)
{
	static const struct source_ops ops = {
		.settle = post_totals, .add = add_threads, .destroy = destroy};
	struct counters *counters = xcalloc(1, sizeof(*counters));

	*counters = (struct counters){.source.ops = &ops, .notes = notes, .follow = follow};
	return &counters->source;
}
