#include "source/perf/sideband.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "host/mapping_seed.h"
#include "host/proc.h"
#include "source/perf/thread_events.h"
#include "wire/probe_notes.h"

#define RING_BYTES ((size_t)256 * 1024)

/* The last that perf has told of a process's leader: an exec that its events outlived, or their
 * end. */
struct last_word {
	uint64_t time;
	bool is_end;
};

struct sideband {
	struct source source;
	struct source *thread_events;
	struct notes notes;
	atomic_uint flags;
	struct perf_rings rings;
	uint64_t *last_times;	  /* of a record, on each CPU */
	struct event_row rows[2]; /* without and with mappings; one is open at a time */
	struct map last_words;	  /* by pid; under the rings' lock */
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

static void post_fork(struct sideband *sideband, const struct task_record *task, uint64_t time)
{
	const struct note_id ids = {(int32_t)task->parent_tid, (int32_t)task->tid};

	if (sideband->flags & SIDEBAND_LOCAL_IDS)
		sideband->notes.post(sideband->notes.context, NOTE_LOCAL_ID, time, &ids,
				     sizeof(ids));
	if (sideband->flags & SIDEBAND_MAPPINGS && task->pid != task->parent_pid &&
	    thread_events_follow(sideband->thread_events))
		probe_note_post(&sideband->notes, PROBE_NOTE_FORK, time,
				(uint64_t[]){task->pid, task->parent_pid}, 2, NULL, 0);
}

static void post_exec(const struct sideband *sideband, uint32_t pid, uint64_t time)
{
	if (sideband->flags & SIDEBAND_MAPPINGS)
		probe_note_post(&sideband->notes, PROBE_NOTE_EXEC, time, (uint64_t[]){pid}, 1, NULL,
				0);
}

/* The rings are read one after another, so an earlier word may come later. */
static void keep_word(struct sideband *sideband, uint32_t pid, struct last_word word)
{
	struct last_word *last = map_get(&sideband->last_words, pid);

	if (!last)
		map_put(&sideband->last_words, pid, xmemdup(&word, sizeof(word)));
	else if (last->time < word.time)
		*last = word;
}

static void take_record(void *context, int cpu, const struct perf_event_header *header)
{
	struct sideband *sideband = context;
	const struct mmap_record *map = (const void *)header;
	const struct task_record *task = (const void *)header;
	uint64_t time = ((const uint64_t *)header)[header->size / sizeof(time) - 1];
	bool is_exec =
		header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC;

	sideband->last_times[cpu] = time;
	if (is_exec || (header->type == PERF_RECORD_EXIT && task->tid == task->pid))
		keep_word(sideband, task->pid, (struct last_word){time, !is_exec});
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
	else if (is_exec)
		post_exec(sideband, task->pid, time);
}

/* The count may be long in coming, and until /proc has been read the mappings are wrong. */
static void take_loss(void *context, int cpu, uint64_t count)
{
	const struct sideband *sideband = context;
	struct note_lost lost = {count, .cpu = (uint32_t)cpu};

	sideband->notes.post(sideband->notes.context, NOTE_MAPPINGS_LOST,
			     count ? 0 : sideband->last_times[cpu], &lost, sizeof(lost));
}

static bool refused(void *context, struct error *error)
{
	(void)context;
	return fail(error, "cannot follow new mappings and forks: perf_event_open: %m");
}

static void seed(void *context, pid_t pid)
{
	const struct sideband *sideband = context;
	struct ids pids = {0};

	if (pid < 0)
		proc_list(&pids, 0);
	else
		ARRAY_PUSH(pids.items, pids.count, pid);
	for (size_t i = 0; i < pids.count; i++)
		mapping_seed(&sideband->notes, pids.items[i]);
	free(pids.items);
}

unsigned sideband_want(struct source *source, unsigned flags)
{
	static const struct row_kind kinds[] = {
		{NULL, ROW_MAY_DOUBLE | ROW_DISPENSABLE, .refused = refused},
		{"stacks", ROW_MAY_DOUBLE | ROW_DISPENSABLE, refused, .begun = seed},
	};
	struct sideband *sideband = (struct sideband *)source;
	unsigned before = atomic_fetch_or(&sideband->flags, flags);
	bool mappings = flags & ~before & SIDEBAND_MAPPINGS;
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = 1,
		/* Any thread of a process may map code. */
		.inherit = 1,
		.inherit_thread = !thread_events_follow(sideband->thread_events),
		.exclude_kernel = 1,
		.mmap = mappings,
		.mmap2 = mappings,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
	};

	if (mappings || (flags && !before)) {
		sideband->rows[mappings] = (struct event_row){
			&kinds[mappings], sideband, attributes, .rings = &sideband->rings};
		thread_events_open(sideband->thread_events, &sideband->rows[mappings],
				   &(struct error){0});
		thread_events_close(sideband->thread_events, &sideband->rows[!mappings]);
	}
	return flags & ~before;
}

void sideband_seed(struct source *source)
{
	struct sideband *sideband = (struct sideband *)source;

	if (sideband->flags & SIDEBAND_MAPPINGS)
		thread_events_revisit(sideband->thread_events, &sideband->rows[true]);
}

/* Returns the word, unless it is of a later time. */
static struct last_word take_word(struct sideband *sideband, pid_t pid, uint64_t time)
{
	struct last_word word = {0};

	pthread_mutex_lock(&sideband->rings.lock);
	const struct last_word *last = map_get(&sideband->last_words, (uint32_t)pid);

	if (last && last->time <= time) {
		word = *last;
		free(map_remove(&sideband->last_words, (uint32_t)pid));
	}
	pthread_mutex_unlock(&sideband->rings.lock);
	return word;
}

/*
 * If the new program is set-id, has capabilities or cannot be read by its user, the kernel ends the
 * thread's events as if it had exited.
 */
void sideband_see_exec(struct source *source, pid_t pid, uint64_t time)
{
	struct sideband *sideband = (struct sideband *)source;
	struct last_word word = take_word(sideband, pid, time);

	if (!word.is_end)
		return;
	post_exec(sideband, (uint32_t)pid, 0);
	thread_events_renew(sideband->thread_events, pid, word.time);
}

void sideband_see_end(struct source *source, pid_t tid)
{
	take_word((struct sideband *)source, tid, UINT64_MAX);
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	(void)outbox;
	(void)until;
	return perf_rings_drain(&((struct sideband *)source)->rings);
}

static void settle(struct source *source)
{
	perf_rings_settle(&((struct sideband *)source)->rings);
}

static void destroy(struct source *source)
{
	struct sideband *sideband = (struct sideband *)source;

	for (size_t i = 0; i < COUNT_OF(sideband->rows); i++)
		thread_events_close(sideband->thread_events, &sideband->rows[i]);
	perf_rings_destroy(&sideband->rings);
	map_free(&sideband->last_words, free);
	free(sideband->last_times);
	free(sideband);
}

struct source *sideband_create(struct source *thread_events, const struct notes *notes)
{
	static const struct source_ops ops = {.drain = drain, .settle = settle, .destroy = destroy};
	static const struct ring_reading reading = {take_record, take_loss,
						    sizeof(struct mmap_record) + PATH_MAX + 256};
	struct sideband *sideband = xcalloc(1, sizeof(*sideband));

	sideband->source.ops = &ops;
	sideband->thread_events = thread_events;
	sideband->notes = *notes;
	perf_rings_init(&sideband->rings, RING_BYTES, &reading, sideband);
	sideband->last_times = xcalloc((size_t)sideband->rings.cpus, sizeof(uint64_t));
	return &sideband->source;
}
