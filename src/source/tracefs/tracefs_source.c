#include "source/tracefs/tracefs_source.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/tracefs/rings.h"
#include "wire/page.h"

struct ring_progress {
	uint64_t last_time; /* of the newest record read */
	/* For mend_stamp(). */
	uint64_t last_stamp;
	uint64_t skipped;
	uint64_t losses; /* reported so far */
};

struct tracefs_source {
	struct source source;
	struct pid_list *pids;
	struct own_moves *moves;
	struct rings rings;
	struct ring_progress *progress;
};

/* A page often has no room for the count, so the ring's own total decides. */
static void post_loss(struct tracefs_source *self, size_t index, uint64_t stored, uint64_t since,
		      uint64_t until)
{
	const struct notes *notes = instance_notes(self->rings.instance);
	const struct ring *ring = &self->rings.items[index];
	struct ring_progress *progress = &self->progress[index];
	uint64_t total = ring_losses(&self->rings, ring);
	uint64_t unreported = total > progress->losses ? total - progress->losses : 0;
	struct note_lost note = {
		.count = stored ? MIN(stored, unreported) : unreported,
		.until = until,
		.cpu = ring->cpu,
	};

	if (!until && !note.count)
		return;
	progress->losses += note.count;
	notes->post(notes->context, NOTE_LOST, MIN(since, until), &note, sizeof(note));
}

/*
 * The kernel's reader skips the time in discarded records, so when it hands out a ring page in
 * several parts, the later ones are stamped too early by that much. The same pass over the
 * records shows each to moves.
 */
static void mend_stamp(struct ring_progress *progress, uint8_t *page, size_t size,
		       struct own_moves *moves)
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
		own_moves_see(moves, &record);
	progress->last_stamp = cursor.time;
	progress->skipped = cursor.padding_time;
}

/* Reads until the ring is empty or has passed until, and returns the bytes read. */
static size_t drain_ring(struct tracefs_source *self, size_t index, struct outbox *outbox,
			 uint64_t until)
{
	struct ring *ring = &self->rings.items[index];
	struct ring_progress *progress = &self->progress[index];
	struct page_cursor cursor = {0};
	size_t total = 0;

	while (cursor.time <= until) {
		uint8_t *page = outbox_reserve(outbox, self->rings.page_size);
		size_t size = page_used(page, ring_read(ring, page));

		if (!size)
			break;
		mend_stamp(progress, page, size, self->moves);

		page_open(&cursor, page, size);
		if (cursor.lost)
			post_loss(self, index, cursor.lost_count,
				  MAX(progress->last_time + 1, outbox->mark), cursor.time);
		progress->last_time = progress->last_stamp;
		outbox_commit(outbox,
			      (struct chunk){CHUNK_PAGE, ring->cpu, (uint32_t)size, cursor.time});
		total += size;
	}
	return total;
}

/* Tracing starts after the reader, so no gap can begin ahead of the notes that set it up. */
static void start_progress(struct tracefs_source *self, uint64_t now)
{
	self->progress = xcalloc(self->rings.count, sizeof(*self->progress));
	for (size_t i = 0; i < self->rings.count; i++)
		self->progress[i].last_time = now;
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct tracefs_source *self = (struct tracefs_source *)source;
	size_t total = 0;

	if (!self->progress)
		start_progress(self, until);
	for (size_t i = 0; i < self->rings.count; i++)
		total += drain_ring(self, i, outbox, until);
	return total;
}

static void settle(struct source *source)
{
	struct tracefs_source *self = (struct tracefs_source *)source;

	for (size_t i = 0; i < self->rings.count; i++)
		post_loss(self, i, 0, 0, 0);
}

static void descriptors(struct source *source, struct poll_set *set, enum pause pause)
{
	const struct rings *rings = &((struct tracefs_source *)source)->rings;

	for (size_t i = 0; pause == PAUSE_IDLE && i < rings->count; i++)
		if (!rings->items[i].offline)
			ARRAY_PUSH(set->items, set->count,
				   (struct pollfd){rings->items[i].fd, POLLIN, 0});
}

static bool change_list(struct source *source, const struct source_threads *threads, bool adding,
			struct error *error)
{
	struct pid_list *pids = ((struct tracefs_source *)source)->pids;
	struct kernel_ids ids = {0};

	for (size_t i = 0; i < threads->count; i++)
		ARRAY_PUSH(ids.items, ids.count, threads->items[i].kernel_tid);
	bool ok = (adding ? pid_list_add : pid_list_exclude)(pids, &ids, error);

	source->changed_at = pids->changed_at;
	free(ids.items);
	return ok;
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	return change_list(source, threads, true, error);
}

static bool drop(struct source *source, const struct source_threads *threads, struct error *error)
{
	return change_list(source, threads, false, error);
}

static void destroy(struct source *source)
{
	struct tracefs_source *self = (struct tracefs_source *)source;

	rings_close(&self->rings);
	free(self->progress);
	free(self);
}

struct source *tracefs_source_create(struct pid_list *pids, struct own_moves *moves,
				     uint64_t ring_size, struct error *error)
{
	static const struct source_ops ops = {descriptors, drain, settle, add, drop, destroy};
	struct tracefs_source *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->pids = pids;
	self->moves = moves;
	if (rings_open(&self->rings, pids->instance, ring_size, error))
		return &self->source;
	destroy(&self->source);
	return NULL;
}
