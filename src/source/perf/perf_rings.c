#include "source/perf/perf_rings.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

/* With less room than a mapping's record may take, one may not have fitted. */
#define FULL_MARGIN (PATH_MAX + 256)

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

void perf_rings_init(struct perf_rings *rings, size_t size)
{
	pthread_mutex_init(&rings->lock, NULL);
	rings->cpus = (int)MAX(1, sysconf(_SC_NPROCESSORS_CONF));
	rings->rings = xcalloc((size_t)rings->cpus, sizeof(*rings->rings));
	rings->size = MAX(size, page_size());
}

static int open_event(struct perf_event_attr *attributes, pid_t tid, int cpu)
{
	long fd = syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	/* Before Linux 5.13. Both only save work. */
	if (fd < 0 && errno == EINVAL &&
	    (attributes->inherit_thread || attributes->remove_on_exec)) {
		attributes->inherit_thread = attributes->remove_on_exec = 0;
		return open_event(attributes, tid, cpu);
	}
	return (int)fd;
}

static bool join_ring(struct perf_rings *rings, struct perf_ring *ring, int fd)
{
	if (ring->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
	void *page =
		mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page != MAP_FAILED)
		*ring = (struct perf_ring){page, fd};
	return page != MAP_FAILED;
}

static bool open_on_cpu(struct perf_rings *rings, struct perf_event_attr *attributes, pid_t tid,
			int cpu)
{
	int fd = open_event(attributes, tid, cpu);

	/* The CPU is offline, or the thread has gone. */
	if (fd < 0)
		return errno == ENODEV || errno == ESRCH;
	if (!file_may_keep(fd)) {
		close(fd);
		errno = EMFILE;
		return false;
	}
	ARRAY_PUSH(rings->fds, rings->fd_count, fd);
	if (rings->opened)
		rings->opened(rings->context, fd);
	return join_ring(rings, &rings->rings[cpu], fd) &&
	       (attributes->enable_on_exec || !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0));
}

static bool owns_ring(const struct perf_rings *rings, int fd)
{
	for (int cpu = 0; cpu < rings->cpus; cpu++)
		if (rings->rings[cpu].page && rings->rings[cpu].fd == fd)
			return true;
	return false;
}

/* An event hangs up once its thread and all that inherited it have ended. */
static void close_ended(struct perf_rings *rings)
{
	size_t kept = 0;

	for (size_t i = 0; i < rings->fd_count; i++) {
		struct pollfd event = {.fd = rings->fds[i]};

		if (!owns_ring(rings, event.fd) && poll(&event, 1, 0) > 0)
			close(event.fd);
		else
			rings->fds[kept++] = event.fd;
	}
	rings->fd_count = rings->fds_checked = kept;
}

bool perf_rings_open(struct perf_rings *rings, struct perf_event_attr attributes, pid_t tid)
{
	bool ok = true;

	attributes.size = sizeof(attributes);
	attributes.inherit = tid >= 0;
	attributes.inherit_thread &= tid >= 0;
	attributes.disabled = attributes.exclude_hv = attributes.use_clockid =
		attributes.sample_id_all = 1;
	attributes.clockid = CLOCK_MONOTONIC;
	pthread_mutex_lock(&rings->lock);
	if (rings->fd_count > 2 * rings->fds_checked)
		close_ended(rings);
	for (int cpu = 0; ok && cpu < rings->cpus; cpu++)
		ok = open_on_cpu(rings, &attributes, tid, cpu);
	pthread_mutex_unlock(&rings->lock);
	return ok;
}

static size_t drain_ring(struct perf_rings *rings, int cpu, perf_handler *handler, void *context)
{
	struct perf_event_mmap_page *page = rings->rings[cpu].page;
	const char *data = (const char *)page + page_size();
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	uint64_t held = head - page->data_tail;
	struct perf_event_header header;

	for (uint64_t tail = page->data_tail; tail < head; tail += header.size) {
		size_t offset = tail % rings->size;

		memcpy(&header, data + offset, sizeof(header));
		if (header.size < sizeof(header))
			break;
		size_t first = MIN(header.size, rings->size - offset);

		memcpy(rings->record, data + offset, first);
		memcpy((char *)rings->record + first, data, header.size - first);
		handler(context, cpu, (const void *)rings->record,
			tail + header.size == head && held + FULL_MARGIN > rings->size);
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	return held;
}

size_t perf_rings_drain(struct perf_rings *rings, perf_handler *handler, void *context)
{
	size_t total = 0;

	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; cpu < rings->cpus; cpu++)
		if (rings->rings[cpu].page)
			total += drain_ring(rings, cpu, handler, context);
	pthread_mutex_unlock(&rings->lock);
	return total;
}

void perf_rings_close(struct perf_rings *rings)
{
	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; cpu < rings->cpus; cpu++) {
		if (rings->rings[cpu].page)
			munmap(rings->rings[cpu].page, page_size() + rings->size);
		rings->rings[cpu].page = NULL;
	}
	pthread_mutex_unlock(&rings->lock);
	while (rings->fd_count)
		close(rings->fds[--rings->fd_count]);
}

void perf_rings_destroy(struct perf_rings *rings)
{
	perf_rings_close(rings);
	pthread_mutex_destroy(&rings->lock);
	free(rings->fds);
	free(rings->rings);
}
