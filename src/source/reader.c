#include "source/reader.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

/* A record is stamped before it can be read, so the newest ones may still be on their way. */
#define COMMIT_SLACK_NS (2 * NS_PER_MS)
#define BUSY_PAUSE_MS 1
#define ACTIVE_PAUSE_MS 3
/* A call that blocks must still show soon. */
#define TRICKLE_PAUSE_MS 30
#define IDLE_PAUSE_MS 80
/* For this long after a burst, or a record, the pauses stay as short as they were. */
#define ACTIVE_NS (100 * NS_PER_MS)
#define CATCH_UP_NS (100 * NS_PER_MS)
#define ACTIVE_BYTES ((size_t)8 * 1024)
#define BUSY_BYTES ((size_t)32 * 1024)

struct reader {
	const struct sources *sources;
	struct outbox outbox;
	struct notes notes;
	pthread_t thread;
	bool started;
	int wake;
	atomic_bool stopping;
	atomic_bool idle;

	pthread_mutex_t lock;
	struct text posted;  /* chunks of notes, under the lock */
	uint64_t drained_at; /* likewise: when the last whole round began */
	pthread_cond_t drained;
};

static void post(void *context, enum note_type type, uint64_t time, const void *payload,
		 size_t size)
{
	struct reader *reader = context;

	/* Stamped under the lock, so that no mark can pass a note that is not in the queue yet. */
	pthread_mutex_lock(&reader->lock);
	chunks_add(&reader->posted,
		   &(struct chunk){CHUNK_NOTE, type, (uint32_t)size, time ? time : monotonic_ns()},
		   payload);
	pthread_mutex_unlock(&reader->lock);
	if (atomic_exchange(&reader->idle, false))
		reader_nudge(reader);
}

struct reader *reader_create(struct spool *spool)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->outbox.spool = spool;
	reader->notes = (struct notes){post, reader};
	reader->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	pthread_mutex_init(&reader->lock, NULL);
	pthread_cond_init(&reader->drained, NULL);
	return reader;
}

const struct notes *reader_notes(const struct reader *reader)
{
	return &reader->notes;
}

static void send_notes(struct reader *reader)
{
	pthread_mutex_lock(&reader->lock);
	text_add(&reader->outbox.block, reader->posted.data, reader->posted.len);
	reader->posted.len = 0;
	pthread_mutex_unlock(&reader->lock);
}

static size_t drain_sources(struct reader *reader, uint64_t until)
{
	size_t total = 0;

	/* A recorder sees chunks unmerged, and needs formats and names before the pages. */
	send_notes(reader);
	for (size_t i = 0; i < reader->sources->count; i++) {
		struct source *source = reader->sources->items[i];

		if (source->ops->drain)
			total += source->ops->drain(source, &reader->outbox, until);
	}
	pthread_mutex_lock(&reader->lock);
	reader->drained_at = until;
	pthread_mutex_unlock(&reader->lock);
	pthread_cond_signal(&reader->drained);
	return total;
}

static void settle_sources(struct reader *reader)
{
	for (size_t i = 0; i < reader->sources->count; i++)
		if (reader->sources->items[i]->ops->settle)
			reader->sources->items[i]->ops->settle(reader->sources->items[i]);
}

static void send_mark(struct reader *reader, uint64_t time)
{
	send_notes(reader);
	chunks_add(&reader->outbox.block, &(struct chunk){.kind = CHUNK_MARK, .time = time}, NULL);
	reader->outbox.mark = time;
	/* Behind a backlog the block may as well fill up. */
	if (time == UINT64_MAX || reader->outbox.block.len >= SPOOL_BLOCK_SIZE / 2 ||
	    !spool_backlog(reader->outbox.spool))
		spool_put(reader->outbox.spool, &reader->outbox.block);
}

/* Returns whether something cut the pause short. */
static bool pause_for(struct reader *reader, int ms)
{
	enum pause pause = ms == IDLE_PAUSE_MS	    ? PAUSE_IDLE
			   : ms == TRICKLE_PAUSE_MS ? PAUSE_LONG
						    : PAUSE_SHORT;
	struct poll_set set = {0};
	eventfd_t value;

	ARRAY_PUSH(set.items, set.count, (struct pollfd){.fd = reader->wake, .events = POLLIN});
	for (size_t i = 0; i < reader->sources->count; i++)
		if (reader->sources->items[i]->ops->descriptors)
			reader->sources->items[i]->ops->descriptors(reader->sources->items[i], &set,
								    pause);
	uint64_t end = monotonic_ns() + (uint64_t)ms * NS_PER_MS;
	bool woken = poll(set.items, set.count, ms) > 0 && monotonic_ns() < end;

	if (set.items[0].revents)
		eventfd_read(reader->wake, &value);
	free(set.items);
	return woken;
}

static void *run(void *context)
{
	struct reader *reader = context;
	uint64_t active_until = 0;
	uint64_t idle_from = 0;

	/* A target that keeps every CPU busy must not starve the one thread that cannot wait. */
	setpriority(PRIO_PROCESS, (id_t)gettid(), PRIO_MIN);
	while (!atomic_load(&reader->stopping)) {
		uint64_t now = monotonic_ns();
		size_t bytes = drain_sources(reader, now);

		send_mark(reader, now - COMMIT_SLACK_NS);
		if (bytes)
			idle_from = now + ACTIVE_NS;
		if (bytes >= ACTIVE_BYTES)
			active_until = now + ACTIVE_NS;
		int ms = bytes >= BUSY_BYTES  ? BUSY_PAUSE_MS
			 : now < active_until ? ACTIVE_PAUSE_MS
			 : now < idle_from    ? TRICKLE_PAUSE_MS
					      : IDLE_PAUSE_MS;

		atomic_store(&reader->idle, ms >= TRICKLE_PAUSE_MS);
		if (pause_for(reader, ms))
			active_until = monotonic_ns() + ACTIVE_NS;
	}
	drain_sources(reader, UINT64_MAX - 1);
	settle_sources(reader);
	post(reader, NOTE_END, 0, NULL, 0);
	send_mark(reader, UINT64_MAX);
	spool_close(reader->outbox.spool);
	return NULL;
}

bool reader_start(struct reader *reader, const struct sources *sources, struct error *error)
{
	sigset_t all;
	sigset_t before;

	if (reader->wake < 0)
		return fail(error, "cannot create an eventfd: too many open files");
	reader->sources = sources;
	/* The first round is taken here, so that it comes before tracing is turned on. */
	drain_sources(reader, monotonic_ns());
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

/* While the spool is full, the reader waits for the caller. */
void reader_catch_up(struct reader *reader)
{
	uint64_t now = monotonic_ns();
	struct timespec limit = {(time_t)((now + CATCH_UP_NS) / NS_PER_SEC),
				 (long)((now + CATCH_UP_NS) % NS_PER_SEC)};

	reader_nudge(reader);
	pthread_mutex_lock(&reader->lock);
	while (reader->drained_at < now && spool_trouble(reader->outbox.spool) == 0 &&
	       !pthread_cond_clockwait(&reader->drained, &reader->lock, CLOCK_MONOTONIC, &limit))
		continue;
	pthread_mutex_unlock(&reader->lock);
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
	pthread_cond_destroy(&reader->drained);
	pthread_mutex_destroy(&reader->lock);
	text_free(&reader->posted);
	text_free(&reader->outbox.block);
	free(reader);
}
