#include "source/bpf/bpf_rings.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/bpf/skipped_runs.h"
#include "wire/capture.h"

/* An entry must come before the mark passes its time, and a call that runs on is to be shown. */
#define HOLD_MAX_NS NS_PER_MS
#define FLOOD_BYTES 16384
#define CHUNK_ROOM (2 * CAPTURE_RECORD_MAX)

struct bpf_rings {
	struct source source;
	struct bpf_program_handle *program;
	struct bpf_options options;
	uint64_t drained_at;
	struct ring_buffer *rings[CAPTURE_RINGS_MAX];
	/* Noted so far. */
	uint64_t lost_records[CAPTURE_RINGS_MAX];
	uint64_t lost_captures[CAPTURE_RINGS_MAX];
	uint64_t lost_uring_records[CAPTURE_RINGS_MAX];
	struct skipped_runs skipped;

	/* The drain in progress, and the chunk that it is filling. */
	struct outbox *outbox;
	uint64_t until;
	size_t bytes;
	struct chunk chunk;
	uint8_t *payload;
};

static void end_chunk(struct bpf_rings *self)
{
	if (self->chunk.size)
		outbox_commit(self->outbox, self->chunk);
	self->bytes += self->chunk.size;
	self->chunk.size = 0;
}

/* A chunk holds the records of one CPU, which are in order of time even if it shares its ring. */
static int take_record(void *context, void *data, size_t size)
{
	struct bpf_rings *self = context;
	const struct capture_record *record = data;

	if (record->cpu != self->chunk.id || self->chunk.size + size > CHUNK_ROOM)
		end_chunk(self);
	if (!self->chunk.size) {
		self->chunk = (struct chunk){CHUNK_CAPTURE, record->cpu, 0, record->time};
		self->payload = outbox_reserve(self->outbox, CHUNK_ROOM);
	}
	memcpy(self->payload + self->chunk.size, data, size);
	self->chunk.size += (uint32_t)size;
	/* An error is the only way to stop libbpf, which would follow a busy target for ever. */
	return record->time > self->until ? -EAGAIN : 0;
}

/* A time of 0 is now. */
static void note_loss(const struct bpf_rings *self, enum note_type type, uint64_t time, size_t ring,
		      const uint64_t *totals, uint64_t *noted)
{
	const struct notes *notes = self->options.notes;
	uint64_t total = __atomic_load_n(&totals[ring], __ATOMIC_RELAXED);
	struct note_lost note = {.count = total - noted[ring], .cpu = (uint32_t)ring};

	if (!note.count)
		return;
	noted[ring] = total;
	note.until = time ? monotonic_ns() : 0;
	notes->post(notes->context, type, time, &note, sizeof(note));
}

static void note_losses(struct bpf_rings *self, size_t ring)
{
	const struct bpf_program_handle *program = self->program;

	note_loss(self, NOTE_LOST, self->drained_at, ring, program->lost_records,
		  self->lost_records);
	note_loss(self, NOTE_CAPTURE_LOST, 0, ring, program->lost_captures, self->lost_captures);
	note_loss(self, NOTE_URING_LOST, 0, ring, program->lost_uring_records,
		  self->lost_uring_records);
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct bpf_rings *self = (struct bpf_rings *)source;

	self->outbox = outbox;
	self->until = until;
	self->bytes = 0;
	program_add_spares(self->program, self->skipped.noted);
	program_release_calls(self->program, until - HOLD_MAX_NS);
	for (size_t i = 0; i < self->program->maps.count; i++) {
		ring_buffer__consume(self->rings[i]);
		end_chunk(self);
		note_losses(self, i);
	}
	skipped_runs_note(&self->skipped, self->program->object, self->options.notes, false);
	self->drained_at = until;
	return self->bytes;
}

static void descriptors(struct source *source, struct poll_set *set, enum pause pause)
{
	const struct bpf_program_handle *program = ((struct bpf_rings *)source)->program;

	if (program->bell >= 0)
		ARRAY_PUSH(set->items, set->count, (struct pollfd){program->bell, POLLIN, 0});
	for (size_t i = 0; pause != PAUSE_SHORT && i < program->maps.count; i++) {
		__atomic_store_n(&program->alarms[i].bytes_left, FLOOD_BYTES, __ATOMIC_SEQ_CST);
		ARRAY_PUSH(set->items, set->count,
			   (struct pollfd){.fd = program->maps.rings[i].fd, .events = POLLIN});
	}
}

static void settle(struct source *source)
{
	struct bpf_rings *self = (struct bpf_rings *)source;

	skipped_runs_note(&self->skipped, self->program->object, self->options.notes, true);
	for (int compat = 0; self->options.counts && compat < 2; compat++) {
		for (int nr = 0; nr < STEP_CALL_NUMBERS; nr++) {
			if (self->program->table->sifting.ways[compat][nr] != SIFT_DECIDE)
				continue;
			struct call_totals sums = program_totals(self->program, compat, nr);
			struct note_call_totals note = {compat ? host_arch.compat
							       : host_arch.native,
							nr,
							sums.calls,
							sums.errors,
							sums.total_ns,
							sums.min_ns,
							sums.max_ns};

			if (note.calls)
				notes_post(self->options.notes, NOTE_CALL_TOTALS, &note,
					   sizeof(note));
		}
	}
}

static bool add(struct source *source, const struct source_threads *threads, struct error *error)
{
	struct bpf_rings *self = (struct bpf_rings *)source;
	bool ok = true;

	for (const struct source_thread *thread = threads->items;
	     ok && thread < threads->items + threads->count; thread++) {
		enum thread_listing was = THREAD_UNLISTED;

		/* A source keeps up with its threads' ids by itself. */
		if (thread->origin == ORIGIN_ID_ONLY && self->options.is_source)
			continue;
		if (thread->origin == ORIGIN_LAUNCHED)
			self->program->table->sifting.launched = (uint32_t)thread->kernel_tid;
		ok = program_list_thread(self->program, thread->kernel_tid,
					 self->options.is_source || thread->is_selected
						 ? THREAD_SOURCED
						 : THREAD_CAPTURED,
					 &was, error);
		if (was < THREAD_CAPTURED)
			source->changed_at = monotonic_ns();
	}
	return ok;
}

static bool drop(struct source *source, const struct source_threads *threads, struct error *error)
{
	enum thread_listing was;
	bool ok = true;

	for (size_t i = 0; ok && i < threads->count; i++)
		ok = program_list_thread(((struct bpf_rings *)source)->program,
					 threads->items[i].kernel_tid, THREAD_EXCLUDED, &was,
					 error);
	return ok;
}

static void destroy(struct source *source)
{
	struct bpf_rings *self = (struct bpf_rings *)source;

	for (size_t i = 0; i < COUNT_OF(self->rings); i++)
		ring_buffer__free(self->rings[i]);
	free(self);
}

struct source *bpf_rings_create(struct bpf_program_handle *program,
				const struct bpf_options *options, struct error *error)
{
	static const struct source_ops ops = {.descriptors = descriptors,
					      .drain = drain,
					      .settle = settle,
					      .add = add,
					      .remove = drop,
					      .destroy = destroy};
	struct bpf_rings *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->program = program;
	self->options = *options;
	for (size_t i = 0; i < program->maps.count; i++) {
		self->rings[i] =
			ring_buffer__new(program->maps.rings[i].fd, take_record, self, NULL);
		if (!self->rings[i]) {
			error_set(error, "cannot map a ring of the BPF capture: %m");
			destroy(&self->source);
			return NULL;
		}
	}
	return &self->source;
}
