#include "source/perf/perf_rings.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "source/perf/perf_open.h"

/* A PERF_RECORD_LOST. */
struct perf_lost {
	struct perf_event_header header;
	uint64_t id, count;
};

static size_t page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

void perf_rings_init(struct perf_rings *rings, size_t size, const struct ring_reading *reading,
		     void *context)
{
	while (size & (size - 1))
		size &= size - 1;
	pthread_mutex_init(&rings->lock, NULL);
	rings->cpus = (int)MAX(1, sysconf(_SC_NPROCESSORS_CONF));
	rings->rings = xcalloc((size_t)rings->cpus, sizeof(*rings->rings));
	rings->size = MAX(size, page_size());
	rings->reading = reading;
	rings->context = context;
}

static bool open_ring(struct perf_rings *rings, int cpu)
{
	struct perf_event_attr owner = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
					.disabled = 1, .exclude_kernel = 1};
	int fd = perf_open(owner, getpid(), cpu);

	if (fd < 0)
		return errno == ENODEV;
	void *page =
		mmap(NULL, page_size() + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (page == MAP_FAILED)
		close(fd);
	else
		rings->rings[cpu] = (struct perf_ring){page, .fd = fd};
	return page != MAP_FAILED;
}

bool perf_rings_open(struct perf_rings *rings)
{
	bool ok = true;

	if (rings->are_open)
		return true;
	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; ok && cpu < rings->cpus; cpu++)
		ok = rings->rings[cpu].page || open_ring(rings, cpu);
	pthread_mutex_unlock(&rings->lock);
	return rings->are_open = ok;
}

static size_t drain_ring(struct perf_rings *rings, int cpu, bool only_losses)
{
	const struct ring_reading *reading = rings->reading;
	struct perf_ring *ring = &rings->rings[cpu];
	const char *data = (const char *)ring->page + page_size();
	uint64_t start = ring->page->data_tail;
	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;

	for (uint64_t tail = start; tail < head; tail += header.size) {
		size_t offset = tail % rings->size;

		memcpy(&header, data + offset, sizeof(header));
		if (header.size < sizeof(header))
			break;
		size_t first = MIN(header.size, rings->size - offset);

		memcpy(rings->record, data + offset, first);
		memcpy((char *)rings->record + first, data, header.size - first);
		if (header.type == PERF_RECORD_LOST)
			reading->lost(rings->context, cpu,
				      ((const struct perf_lost *)rings->record)->count);
		else if (!only_losses)
			reading->record(rings->context, cpu, (const void *)rings->record);
	}
	__atomic_store_n(&ring->page->data_tail, head, __ATOMIC_SEQ_CST);
	/* It may have filled while it was being read. */
	uint64_t peak = __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST) - start;

	ring->has_filled |= peak + reading->largest > rings->size;
	if (head > start && head - start + reading->largest > rings->size && !only_losses)
		reading->lost(rings->context, cpu, 0);
	return head - start;
}

size_t perf_rings_drain(struct perf_rings *rings)
{
	size_t total = 0;

	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; cpu < rings->cpus; cpu++)
		if (rings->rings[cpu].page)
			total += drain_ring(rings, cpu, false);
	pthread_mutex_unlock(&rings->lock);
	return total;
}

/*
 * The kernel tells of a loss only ahead of the ring's next record. So this thread moves to the
 * ring's CPU for good, and causes one by taking its own name again.
 */
static bool cause_record(const struct perf_ring *ring, int cpu)
{
	struct perf_event_attr names = {PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
					.exclude_kernel = 1, .comm = 1};
	int fd = perf_open(names, 0, cpu);
	char name[16];
	cpu_set_t place;

	CPU_ZERO(&place);
	CPU_SET(cpu, &place);
	bool ok = fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) &&
		  !sched_setaffinity(0, sizeof(place), &place) && !prctl(PR_GET_NAME, name) &&
		  !prctl(PR_SET_NAME, name);

	if (fd >= 0)
		close(fd);
	return ok;
}

void perf_rings_settle(struct perf_rings *rings)
{
	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; cpu < rings->cpus; cpu++) {
		if (!rings->rings[cpu].has_filled)
			continue;
		if (cause_record(&rings->rings[cpu], cpu))
			drain_ring(rings, cpu, true);
		else
			rings->reading->lost(rings->context, cpu, LOST_UNCOUNTED);
	}
	pthread_mutex_unlock(&rings->lock);
}

void perf_rings_descriptors(struct perf_rings *rings, struct poll_set *set)
{
	pthread_mutex_lock(&rings->lock);
	for (int cpu = 0; cpu < rings->cpus; cpu++)
		if (rings->rings[cpu].page)
			ARRAY_PUSH(set->items, set->count,
				   (struct pollfd){rings->rings[cpu].fd, POLLIN, 0});
	pthread_mutex_unlock(&rings->lock);
}

void perf_rings_destroy(struct perf_rings *rings)
{
	for (int cpu = 0; cpu < rings->cpus; cpu++) {
		if (!rings->rings[cpu].page)
			continue;
		munmap(rings->rings[cpu].page, page_size() + rings->size);
		close(rings->rings[cpu].fd);
	}
	pthread_mutex_destroy(&rings->lock);
	free(rings->rings);
}
