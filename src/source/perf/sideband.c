#include "source/perf/sideband.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/maps.h"
#include "wire/probe_notes.h"

#define RING_BYTES ((size_t)256 * 1024)

/* One for each CPU, shared by all the threads that are watched. */
struct sideband_ring {
	struct perf_event_mmap_page *page;
	int fd;
};

struct sideband {
	struct source source;
	struct notes notes;
	unsigned flags;
	pthread_mutex_t lock;
	struct sideband_ring *rings;
	int cpus;
	size_t page_size;
	int *fds;
	size_t fd_count;
	pid_t last_pid; /* whose mappings were posted last */
	uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

/* The layouts of linux/perf_event.h's comments. Each record ends with its time. */
struct mmap_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t address, length, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent_pid, tid, parent_tid;
};

static int open_event(const struct sideband *sideband, pid_t tid, int cpu)
{
	bool mappings = sideband->flags & SIDEBAND_MAPPINGS;
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attributes),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		.inherit = tid >= 0,
		.inherit_thread = tid >= 0 && !(sideband->flags & SIDEBAND_FOLLOW),
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = mappings,
		.mmap2 = mappings,
		.comm = mappings,
		.comm_exec = mappings,
		.task = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
	long fd = syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0 && errno == EINVAL && attributes.inherit_thread) {
		attributes.inherit_thread = 0;
		fd = syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
	}
	return (int)fd;
}

static bool watch_cpu(struct sideband *sideband, pid_t tid, int cpu)
{
	struct sideband_ring *ring = &sideband->rings[cpu];
	int fd = open_event(sideband, tid, cpu);

	/* The CPU is offline, or the thread has gone. */
	if (fd < 0)
		return errno == ENODEV || errno == ESRCH;
	ARRAY_PUSH(sideband->fds, sideband->fd_count, fd);
	if (ring->page)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) == 0;
	void *page = mmap(NULL, sideband->page_size + RING_BYTES, PROT_READ | PROT_WRITE,
			  MAP_SHARED, fd, 0);

	if (page != MAP_FAILED)
		*ring = (struct sideband_ring){page, fd};
	return page != MAP_FAILED;
}

static void post_mapping(struct sideband *sideband, pid_t pid, const struct maps_entry *entry,
			 uint64_t time)
{
	const uint64_t numbers[] = {(uint32_t)pid, entry->start, entry->end,
				    entry->inode ? entry->offset : 0, entry->inode};

	probe_note_post(&sideband->notes, PROBE_NOTE_MAPPING, time, numbers, COUNT_OF(numbers),
			&entry->path, 1);
}

static bool post_present(void *context, const struct maps_entry *entry)
{
	struct sideband *sideband = context;

	post_mapping(sideband, sideband->last_pid, entry, 0);
	return false;
}

static void post_process(struct sideband *sideband, pid_t pid)
{
	if (pid <= 0 || pid == sideband->last_pid)
		return;
	sideband->last_pid = pid;
	maps_find(pid, post_present, sideband);
}

static void post_machine(struct sideband *sideband)
{
	DIR *directory = opendir("/proc");

	for (struct dirent *entry; directory && (entry = readdir(directory));)
		post_process(sideband, (pid_t)strtol(entry->d_name, NULL, 10));
	if (directory)
		closedir(directory);
}

/* A tid of -1 watches the machine. */
static bool watch(struct sideband *sideband, pid_t pid, pid_t tid, struct error *error)
{
	bool ok = true;

	pthread_mutex_lock(&sideband->lock);
	for (int cpu = 0; ok && cpu < sideband->cpus; cpu++)
		ok = watch_cpu(sideband, tid, cpu);
	if (!ok)
		error_set(error, "cannot follow new mappings and forks: perf_event_open: %m");
	pthread_mutex_unlock(&sideband->lock);
	if (sideband->flags & SIDEBAND_MAPPINGS && tid < 0)
		post_machine(sideband);
	else if (sideband->flags & SIDEBAND_MAPPINGS)
		post_process(sideband, pid);
	return ok;
}

static void post_fork(struct sideband *sideband, const struct task_record *task, uint64_t time)
{
	const struct note_id ids = {(int32_t)task->parent_tid, (int32_t)task->tid};

	if (sideband->flags & SIDEBAND_LOCAL_IDS)
		sideband->notes.post(sideband->notes.context, NOTE_LOCAL_ID, time, &ids,
				     sizeof(ids));
	if (sideband->flags & SIDEBAND_MAPPINGS && sideband->flags & SIDEBAND_FOLLOW &&
	    task->pid != task->parent_pid)
		probe_note_post(&sideband->notes, PROBE_NOTE_FORK, time,
				(uint64_t[]){task->pid, task->parent_pid}, 2, NULL, 0);
}

static void post_record(struct sideband *sideband, const struct perf_event_header *header)
{
	const struct mmap_record *map = (const void *)header;
	const struct task_record *task = (const void *)header;
	uint64_t time = sideband->record[header->size / sizeof(time) - 1];

	if (header->type == PERF_RECORD_MMAP2)
		post_mapping(
			sideband, (pid_t)map->pid,
			&(struct maps_entry){.start = map->address,
					     .end = map->address + map->length,
					     .offset = map->offset,
					     .inode = map->inode,
					     .path = strcmp(map->path, "//anon") ? map->path : ""},
			time);
	else if (header->type == PERF_RECORD_FORK)
		post_fork(sideband, task, time);
	else if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC)
		probe_note_post(&sideband->notes, PROBE_NOTE_EXEC, time, (uint64_t[]){task->pid}, 1,
				NULL, 0);
}

static void drain_ring(struct sideband *sideband, struct perf_event_mmap_page *page)
{
	const char *data = (const char *)page + sideband->page_size;
	uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	struct perf_event_header header;

	for (uint64_t tail = page->data_tail; tail < head; tail += header.size) {
		size_t offset = tail % RING_BYTES;

		memcpy(&header, data + offset, sizeof(header));
		if (header.size < sizeof(header))
			break;
		size_t first = MIN(header.size, RING_BYTES - offset);

		memcpy(sideband->record, data + offset, first);
		memcpy((char *)sideband->record + first, data, header.size - first);
		post_record(sideband, (const void *)sideband->record);
	}
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct sideband *sideband = (struct sideband *)source;

	(void)outbox;
	(void)until;
	pthread_mutex_lock(&sideband->lock);
	for (int cpu = 0; cpu < sideband->cpus; cpu++)
		if (sideband->rings[cpu].page)
			drain_ring(sideband, sideband->rings[cpu].page);
	pthread_mutex_unlock(&sideband->lock);
	return 0;
}

bool sideband_watch_machine(struct source *source, struct error *error)
{
	return watch((struct sideband *)source, -1, -1, error);
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	bool ok = true;

	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].origin != ORIGIN_ID_ONLY)
			ok &= watch((struct sideband *)source, threads->items[i].pid,
				    threads->items[i].tid, error);
	return ok;
}

static void destroy(struct source *source)
{
	struct sideband *sideband = (struct sideband *)source;

	for (int cpu = 0; cpu < sideband->cpus; cpu++)
		if (sideband->rings[cpu].page)
			munmap(sideband->rings[cpu].page, sideband->page_size + RING_BYTES);
	for (size_t i = 0; i < sideband->fd_count; i++)
		close(sideband->fds[i]);
	pthread_mutex_destroy(&sideband->lock);
	free(sideband->fds);
	free(sideband->rings);
	free(sideband);
}

struct source *sideband_create(const struct notes *notes, unsigned flags)
{
	static const struct source_ops ops = {.drain = drain, .add = add, .destroy = destroy};
	struct sideband *sideband = xcalloc(1, sizeof(*sideband));

	sideband->source = (struct source){&ops, .dispensable = true};
	sideband->notes = *notes;
	sideband->flags = flags;
	sideband->cpus = (int)MAX(1, sysconf(_SC_NPROCESSORS_CONF));
	sideband->page_size = (size_t)sysconf(_SC_PAGESIZE);
	sideband->rings = xcalloc((size_t)sideband->cpus, sizeof(*sideband->rings));
	pthread_mutex_init(&sideband->lock, NULL);
	return &sideband->source;
}
