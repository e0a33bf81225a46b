#include "source/reader.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "wire/chunk.h"
#include "wire/page.h"

/* A record is stamped before it can be read, so the newest ones may still be on their way. */
#define COMMIT_SLACK_NS (2 * NS_PER_MS)
#define BUSY_PAUSE_MS 1
#define ACTIVE_PAUSE_MS 3
#define IDLE_PAUSE_MS 80
/* For this long after a record, rounds stay frequent: a call that blocks must show soon. */
#define ACTIVE_NS (100 * NS_PER_MS)
#define BUSY_BYTES ((size_t)32 * 1024)

struct ring_progress {
	uint64_t last_time; /* of the newest record read */
	/* For mend_stamp(), on the ring's own clock. */
	uint64_t last_stamp;
	uint64_t skipped;
	uint64_t losses; /* reported so far */
};

struct reader {
	struct spool *spool;
	struct rings *rings;
	struct ring_progress *progress;
	struct reader_hook hook;
	struct notes notes;
	pthread_t thread;
	bool started;
	int wake;
	atomic_bool stopping;
	atomic_bool idle;

	pthread_mutex_t lock;
	struct text posted; /* chunks of notes, under the lock */

	struct text block;
	uint64_t mark;
};

static void add_chunk(struct text *out, struct chunk chunk, const void *payload)
{
	text_add(out, &chunk, sizeof(chunk));
	text_add(out, payload, chunk.size);
	text_repeat(out, '\0', CHUNK_SPAN(chunk.size) - sizeof(chunk) - chunk.size);
}

static void post(void *context, enum note_type type, uint64_t time, const void *payload,
		 size_t size)
{
	struct reader *reader = context;

	/* Stamped under the lock, so that no mark can pass a note that is not in the queue yet. */
	pthread_mutex_lock(&reader->lock);
	add_chunk(&reader->posted,
		  (struct chunk){CHUNK_NOTE, type, (uint32_t)size, time ? time : monotonic_ns()},
		  payload);
	pthread_mutex_unlock(&reader->lock);
	if (atomic_exchange(&reader->idle, false))
		reader_nudge(reader);
}

struct reader *reader_create(struct spool *spool)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->spool = spool;
	reader->notes = (struct notes){post, reader};
	reader->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&reader->lock, NULL);
	return reader;
}

const struct notes *reader_notes(const struct reader *reader)
{
	return &reader->notes;
}

/* A page often has no room for the count, so the ring's own total decides. */
static void post_loss(struct reader *reader, size_t index, uint64_t stored, uint64_t until)
{
	const struct ring *ring = &reader->rings->items[index];
	struct ring_progress *progress = &reader->progress[index];
	uint64_t total = ring_losses(reader->rings, ring);
	uint64_t unreported = total > progress->losses ? total - progress->losses : 0;
	struct note_lost note = {
		.count = stored ? MIN(stored, unreported) : unreported,
		.until = until,
		.cpu = ring->cpu,
	};

	if (!until && !note.count)
		return;
	progress->losses += note.count;
	post(reader, NOTE_LOST, until ? MIN(until, MAX(progress->last_time + 1, reader->mark)) : 0,
	     &note, sizeof(note));
}

/*
 * The kernel's reader skips the time in discarded records, so when it hands out a ring page in
 * several parts, the later ones are stamped too early by that much.
 */
static void mend_stamp(struct ring_progress *progress, uint8_t *page, size_t size)
{
	struct page_cursor cursor;
	struct record record;

	page_open(&cursor, page, size);
	if (cursor.time + progress->skipped == progress->last_stamp) {
		memcpy(page, &progress->last_stamp, sizeof(progress->last_stamp));
		cursor.time = progress->last_stamp;
		cursor.padding_time = progress->skipped;
	}
	while (page_next(&cursor, &record))
		continue;
	progress->last_stamp = cursor.time;
	progress->skipped = cursor.padding_time;
}

/* Leaves the page in true nanoseconds, and returns the time at its end. */
static uint64_t settle_times(const struct rings *rings, struct ring_progress *progress,
			     uint8_t *page, size_t size)
{
	mend_stamp(progress, page, size);
	if (!rings->in_cycles)
		return progress->last_stamp;
	return page_retime(page, size, &rings->cycles, progress->last_time, monotonic_ns());
}

/* Reads until the ring is empty or has passed until, and returns the bytes read. */
static size_t drain_ring(struct reader *reader, size_t index, uint64_t until)
{
	struct ring *ring = &reader->rings->items[index];
	struct ring_progress *progress = &reader->progress[index];
	struct text *block = &reader->block;
	size_t room = CHUNK_SPAN(reader->rings->page_size);
	struct page_cursor cursor = {0};
	size_t total = 0;

	while (cursor.time <= until) {
		if (block->len + room >= SPOOL_BLOCK_SIZE && block->len)
			spool_put(reader->spool, block);
		uint8_t *at = (uint8_t *)text_reserve(block, room);
		uint8_t *page = at + sizeof(struct chunk);
		size_t size = page_used(page, ring_read(ring, page));

		if (!size)
			break;
		uint64_t end = settle_times(reader->rings, progress, page, size);

		page_open(&cursor, page, size);
		if (cursor.lost)
			post_loss(reader, index, cursor.lost_count, cursor.time);
		progress->last_time = end;
		memcpy(at, &(struct chunk){CHUNK_PAGE, ring->cpu, (uint32_t)size, cursor.time},
		       sizeof(struct chunk));
		block->len += CHUNK_SPAN(size);
		total += size;
	}
	return total;
}

static void send_notes(struct reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	text_add(&reader->block, reader->posted.data, reader->posted.len);
	reader->posted.len = 0;
	pthread_mutex_unlock(&reader->lock);
}

static size_t drain_rings(struct reader *reader, uint64_t until)
{
	size_t total = 0;

	/* A recorder sees chunks unmerged, and needs formats and names before the pages. */
	send_notes(reader);
	if (reader->rings->in_cycles)
		cycle_map_update(&reader->rings->cycles, cycles_sample());
	for (size_t i = 0; i < reader->rings->count; i++)
		total += drain_ring(reader, i, until);
	if (reader->hook.run)
		reader->hook.run(reader->hook.context);
	return total;
}

static void send_mark(struct reader *reader, uint64_t time)
{
	send_notes(reader);
	add_chunk(&reader->block, (struct chunk){.kind = CHUNK_MARK, .time = time}, NULL);
	reader->mark = time;
	/* Behind a backlog the block may as well fill up. */
	if (time == UINT64_MAX || reader->block.len >= SPOOL_BLOCK_SIZE / 2 ||
	    !spool_backlog(reader->spool))
		spool_put(reader->spool, &reader->block);
}

/* Returns whether something cut the pause short. */
static bool pause_for(struct reader *reader, struct pollfd *fds, int ms)
{
	bool idle = ms == IDLE_PAUSE_MS;
	size_t count = 0;
	eventfd_t value;

	fds[count++] = (struct pollfd){.fd = reader->wake, .events = POLLIN};
	/* A watched ring has the target wake us for its next record, which only idleness is worth.
	 */
	for (size_t i = 0; idle && i < reader->rings->count; i++)
		if (!reader->rings->items[i].offline)
			fds[count++] = (struct pollfd){reader->rings->items[i].fd, POLLIN, 0};
	bool woken = poll(fds, count, ms) > 0;

	if (fds[0].revents)
		eventfd_read(reader->wake, &value);
	return woken;
}

static void *run(void *context)
{
	struct reader *reader = context;
	struct pollfd *fds = xcalloc(reader->rings->count + 1, sizeof(*fds));
	uint64_t active_until = 0;

	/* A target that keeps every CPU busy must not starve the one thread that cannot wait. */
	setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MIN);
	while (!atomic_load(&reader->stopping)) {
		uint64_t now = monotonic_ns();
		size_t bytes = drain_rings(reader, now);

		send_mark(reader, now - COMMIT_SLACK_NS);
		if (bytes)
			active_until = now + ACTIVE_NS;
		int ms = bytes >= BUSY_BYTES ? BUSY_PAUSE_MS : ACTIVE_PAUSE_MS;

		atomic_store(&reader->idle, now >= active_until);
		if (pause_for(reader, fds, now < active_until ? ms : IDLE_PAUSE_MS))
			active_until = monotonic_ns() + ACTIVE_NS;
	}
	drain_rings(reader, UINT64_MAX - 1);
	for (size_t i = 0; i < reader->rings->count; i++)
		post_loss(reader, i, 0, 0);
	post(reader, NOTE_END, 0, NULL, 0);
	send_mark(reader, UINT64_MAX);
	spool_close(reader->spool);
	free(fds);
	return NULL;
}

bool reader_start(struct reader *reader, struct rings *rings, struct reader_hook hook,
		  struct error *error)
{
	sigset_t all;
	sigset_t before;

	if (reader->wake < 0)
		return fail(error, "cannot create an eventfd: too many open files");
	reader->rings = rings;
	reader->hook = hook;
	reader->progress = xcalloc(rings->count, sizeof(*reader->progress));
	/* Tracing starts after this, so no gap can begin ahead of the notes that set it up. */
	for (size_t i = 0; i < rings->count; i++)
		reader->progress[i].last_time = monotonic_ns();
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int code = pthread_create(&reader->thread, NULL, run, reader);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (code)
		return fail(error, "cannot start the reader thread: %s", strerror(code));
	pthread_setname_np(reader->thread, "systrail-reader");
	reader->started = true;
	return true;
}

void reader_nudge(struct reader *reader)
{
	eventfd_write(reader->wake, 1);
}

void reader_stop(struct reader *reader)
{
	atomic_store(&reader->stopping, true);
	reader_nudge(reader);
}

void reader_destroy(struct reader *reader)
{
	if (!reader)
		return;
	if (reader->started) {
		reader_stop(reader);
		pthread_join(reader->thread, NULL);
	}
	if (reader->wake >= 0)
		close(reader->wake);
	pthread_mutex_destroy(&reader->lock);
	text_free(&reader->posted);
	text_free(&reader->block);
	free(reader->progress);
	free(reader);
}
