#include "source/perf/sideband.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "host/mapping_seed.h"
#include "host/proc.h"
#include "source/perf/perf_rings.h"
#include "wire/probe_notes.h"

#define RING_BYTES ((size_t)256 * 1024)

struct sideband {
	struct source source;
	struct notes notes;
	unsigned flags;
	struct perf_rings rings;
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

/* A tid of -1 watches the machine. */
static bool watch(struct sideband *sideband, pid_t tid, struct error *error)
{
	bool mappings = sideband->flags & SIDEBAND_MAPPINGS;
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.inherit_thread = !(sideband->flags & SIDEBAND_FOLLOW),
		.exclude_kernel = 1,
		.mmap = mappings,
		.mmap2 = mappings,
		.comm = mappings,
		.comm_exec = mappings,
		.task = 1,
	};

	return perf_rings_open(&sideband->rings, attributes, tid) ||
	       fail(error, "cannot follow new mappings and forks: perf_event_open: %m");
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

static void post_record(void *context, int cpu, const struct perf_event_header *header, bool full)
{
	struct sideband *sideband = context;
	const struct mmap_record *map = (const void *)header;
	const struct task_record *task = (const void *)header;
	uint64_t time = ((const uint64_t *)header)[header->size / sizeof(time) - 1];
	struct note_lost lost = {.cpu = (uint32_t)cpu};

	if (header->type == PERF_RECORD_MMAP2)
		mapping_post(
			&sideband->notes, (pid_t)map->pid,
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
	else if (header->type == PERF_RECORD_LOST)
		lost.count = ((const struct perf_lost *)header)->count;
	/* The kernel tells of a loss only with its next record, which may be long in coming. */
	if (full || lost.count)
		sideband->notes.post(sideband->notes.context, NOTE_MAPPINGS_LOST, time, &lost,
				     sizeof(lost));
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	(void)outbox;
	(void)until;
	return perf_rings_drain(&((struct sideband *)source)->rings, post_record, source);
}

bool sideband_watch_machine(struct source *source, struct error *error)
{
	struct sideband *sideband = (struct sideband *)source;
	bool ok = watch(sideband, -1, error);
	struct ids pids = {0};

	if (sideband->flags & SIDEBAND_MAPPINGS)
		proc_list(&pids, 0);
	for (size_t i = 0; i < pids.count; i++)
		mapping_seed(&sideband->notes, pids.items[i]);
	free(pids.items);
	return ok;
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct sideband *sideband = (struct sideband *)source;
	pid_t seeded = 0;
	bool ok = true;

	for (size_t i = 0; i < threads->count && !(sideband->flags & SIDEBAND_ASLEEP); i++) {
		const struct source_thread *thread = &threads->items[i];

		if (thread->origin == ORIGIN_ID_ONLY)
			continue;
		ok &= watch(sideband, thread->tid, error);
		if (sideband->flags & SIDEBAND_MAPPINGS && thread->pid != seeded)
			mapping_seed(&sideband->notes, seeded = thread->pid);
	}
	return ok;
}

bool sideband_wake(struct source *source)
{
	struct sideband *sideband = (struct sideband *)source;

	return __atomic_fetch_and(&sideband->flags, ~(unsigned)SIDEBAND_ASLEEP, __ATOMIC_RELAXED) &
	       SIDEBAND_ASLEEP;
}

static void destroy(struct source *source)
{
	perf_rings_destroy(&((struct sideband *)source)->rings);
	free(source);
}

struct source *sideband_create(const struct notes *notes, unsigned flags)
{
	static const struct source_ops ops = {.drain = drain, .add = add, .destroy = destroy};
	struct sideband *sideband = xcalloc(1, sizeof(*sideband));

	sideband->source = (struct source){&ops, .dispensable = true};
	sideband->notes = *notes;
	sideband->flags = flags;
	perf_rings_init(&sideband->rings, RING_BYTES);
	return &sideband->source;
}
