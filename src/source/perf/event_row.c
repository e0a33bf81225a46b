#include "source/perf/event_row.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/perf/perf_open.h"

static bool open_on_cpu(struct opening *opening, pid_t tid, int cpu, bool on)
{
	const struct event_row *row = opening->row;
	struct perf_event_attr attributes = row->attributes;

	attributes.disabled = 1;
	attributes.enable_on_exec = opening->from_exec;
	attributes.remove_on_exec &= !opening->from_exec;
	attributes.inherit &= tid >= 0;
	attributes.inherit_thread &= tid >= 0;
	if (opening->address)
		attributes.bp_addr = opening->address;
	int fd = perf_open(attributes, tid, cpu);

	/* The thread has gone, or the CPU is offline. */
	if (fd < 0)
		return errno == ESRCH || (errno == ENODEV && cpu >= 0);
	ARRAY_PUSH(opening->fds, opening->fd_count, fd);
	return (!row->kind->opened || row->kind->opened(row->context, fd)) &&
	       (!row->rings || !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, row->rings->rings[cpu].fd)) &&
	       (!on || !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

static bool open_on_cpus(struct opening *opening, pid_t tid, bool on)
{
	struct perf_rings *rings = opening->row->rings;

	if (!rings && tid >= 0)
		return open_on_cpu(opening, tid, -1, on);
	int cpus = rings ? rings->cpus : (int)sysconf(_SC_NPROCESSORS_CONF);
	bool ok = !rings || perf_rings_open(rings);

	for (int cpu = 0; ok && cpu < cpus; cpu++)
		ok = (rings && !rings->rings[cpu].page) || open_on_cpu(opening, tid, cpu, on);
	return ok;
}

struct opening *event_row_open(struct event_row *row, const struct source_thread *thread,
			       uint64_t address, bool trace_is_on, struct error *error)
{
	unsigned flags = row->kind->flags;
	bool held = thread->origin == ORIGIN_LAUNCHED;
	struct opening *opening = xcalloc(1, sizeof(*opening));

	*opening = (struct opening){row, .address = address,
				    .from_exec = held && flags & ROW_FROM_EXEC};
	ARRAY_PUSH(row->openings, row->count, opening);
	bool on = !opening->from_exec && !(flags & ROW_NEVER_ON) &&
		  (trace_is_on || !(flags & ROW_WHILE_ON));

	if (!open_on_cpus(opening, thread->tid, on) && !row->kind->refused(row->context, error))
		return NULL;
	opening->since = held ? 0 : monotonic_ns();
	return opening;
}

void event_row_start(const struct event_row *row)
{
	for (size_t i = 0; row->kind->flags & ROW_WHILE_ON && i < row->count; i++)
		for (size_t at = 0; at < row->openings[i]->fd_count; at++)
			ioctl(row->openings[i]->fds[at], PERF_EVENT_IOC_ENABLE, 0);
}

static void stop_opening(const struct opening *opening)
{
	const struct event_row *row = opening->row;

	for (size_t i = 0; i < opening->fd_count; i++) {
		ioctl(opening->fds[i], PERF_EVENT_IOC_DISABLE, 0);
		if (row->kind->ended)
			row->kind->ended(row->context, opening->fds[i]);
	}
}

void event_row_stop(const struct event_row *row)
{
	for (size_t i = 0; i < row->count; i++)
		stop_opening(row->openings[i]);
}

void event_row_close_retired(struct event_row *row, bool was_stopped)
{
	size_t kept = 0;

	for (size_t i = 0; i < row->count; i++) {
		struct opening *opening = row->openings[i];

		if (!opening->is_retired) {
			row->openings[kept++] = opening;
			continue;
		}
		if (!was_stopped)
			stop_opening(opening);
		while (opening->fd_count)
			close(opening->fds[--opening->fd_count]);
		free(opening->fds);
		free(opening);
	}
	row->count = row->count_when_pruned = kept;
}

/* An event with a ring hangs up once all that have it are gone, those that nobody told of too. */
void event_row_prune(struct event_row *row)
{
	if (row->count <= 2 * row->count_when_pruned)
		return;
	for (size_t i = 0; i < row->count; i++) {
		struct opening *opening = row->openings[i];

		opening->is_retired = !opening->holders &&
				      (!opening->fd_count ||
				       poll(&(struct pollfd){.fd = *opening->fds}, 1, 0) > 0);
	}
	event_row_close_retired(row, false);
}
