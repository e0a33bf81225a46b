#include "source/bpf/bpf_source.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "source/bpf/skipped_runs.h"
#include "wire/capture.h"

#define CHUNK_ROOM (2 * CAPTURE_RECORD_MAX)

struct bpf_source {
	struct source source;
	struct bpf_program_handle *program;
	struct bpf_capture_options options;
	uint64_t drained_at;
	struct ring_buffer *rings[CAPTURE_RINGS_MAX];
	uint64_t losses[CAPTURE_RINGS_MAX]; /* noted so far */
	uint64_t uring_losses[CAPTURE_RINGS_MAX];
	struct skipped_runs skipped;

	/* The drain in progress, and the chunk that it is filling. */
	struct outbox *outbox;
	uint64_t until;
	size_t bytes;
	struct chunk chunk;
	uint8_t *payload;
};

static void end_chunk(struct bpf_source *self)
{
	if (self->chunk.size)
		outbox_commit(self->outbox, self->chunk);
	self->bytes += self->chunk.size;
	self->chunk.size = 0;
}

/* A chunk holds the records of one CPU, which are in order of time even if it shares its ring. */
static int take_record(void *context, void *data, size_t size)
{
	struct bpf_source *self = context;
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

static void note_losses(struct bpf_source *self, size_t ring)
{
	const struct notes *notes = self->options.notes;
	uint64_t total = __atomic_load_n(&self->program->lost_records[ring], __ATOMIC_RELAXED);
	struct note_lost note = {.count = total - self->losses[ring], .cpu = (uint32_t)ring};

	self->losses[ring] = total;
	if (note.count && self->options.sifts) {
		note.until = monotonic_ns();
		notes->post(notes->context, NOTE_LOST, self->drained_at, &note, sizeof(note));
	} else if (note.count) {
		notes_post(notes, NOTE_CAPTURE_LOST, &note, sizeof(note));
	}
}

static void note_uring_losses(struct bpf_source *self, size_t ring)
{
	uint64_t total =
		__atomic_load_n(&self->program->lost_uring_records[ring], __ATOMIC_RELAXED);
	struct note_lost note = {.count = total - self->uring_losses[ring], .cpu = (uint32_t)ring};

	self->uring_losses[ring] = total;
	if (note.count)
		notes_post(self->options.notes, NOTE_URING_LOST, &note, sizeof(note));
}

static size_t drain(struct source *source, struct outbox *outbox, uint64_t until)
{
	struct bpf_source *self = (struct bpf_source *)source;

	self->outbox = outbox;
	self->until = until;
	self->bytes = 0;
	for (size_t i = 0; i < self->program->ring_count; i++) {
		ring_buffer__consume(self->rings[i]);
		end_chunk(self);
		note_losses(self, i);
		note_uring_losses(self, i);
	}
	skipped_runs_note(&self->skipped, self->program->object, self->options.notes, false);
	self->drained_at = until;
	return self->bytes;
}

/* But for sifted calls and io_uring, each of its records is followed by one in tracefs. */
static void descriptors(struct source *source, struct poll_set *set)
{
	const struct bpf_source *self = (const struct bpf_source *)source;

	for (size_t i = 0;
	     (self->options.sifts || self->options.uring) && i < self->program->ring_count; i++)
		ARRAY_PUSH(set->items, set->count,
			   (struct pollfd){.fd = self->program->ring_fds[i], .events = POLLIN});
}

static void settle(struct source *source)
{
	struct bpf_source *self = (struct bpf_source *)source;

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
	struct bpf_program_handle *program = ((struct bpf_source *)source)->program;

	for (size_t i = 0; i < threads->count; i++)
		if (threads->items[i].origin == ORIGIN_LAUNCHED)
			program->table->sifting.launched = (uint32_t)threads->items[i].kernel_tid;
	return thread_map_write(program->threads_fd, threads, THREAD_LISTED, error);
}

static bool drop(struct source *source, const struct source_threads *threads, struct error *error)
{
	return thread_map_write(((struct bpf_source *)source)->program->threads_fd, threads,
				THREAD_EXCLUDED, error);
}

static void destroy(struct source *source)
{
	struct bpf_source *self = (struct bpf_source *)source;

	for (size_t i = 0; i < COUNT_OF(self->rings); i++)
		ring_buffer__free(self->rings[i]);
	free(self);
}

struct source *bpf_source_create(struct bpf_program_handle *program,
				 const struct bpf_capture_options *options, struct error *error)
{
	static const struct source_ops ops = {.descriptors = descriptors,
					      .drain = drain,
					      .settle = settle,
					      .add = add,
					      .remove = drop,
					      .destroy = destroy};
	struct bpf_source *self = xcalloc(1, sizeof(*self));

	self->source.ops = &ops;
	self->program = program;
	self->options = *options;
	for (size_t i = 0; i < program->ring_count; i++) {
		self->rings[i] = ring_buffer__new(program->ring_fds[i], take_record, self, NULL);
		if (!self->rings[i]) {
			error_set(error, "cannot map a ring of the BPF capture: %m");
			destroy(&self->source);
			return NULL;
		}
	}
	return &self->source;
}
