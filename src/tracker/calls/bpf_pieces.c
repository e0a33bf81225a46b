#include "tracker/calls/bpf_pieces.h"

#include "base/alloc.h"
#include "tracker/calls/captures.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/saver.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/unwinding.h"
#include "tracker/threads.h"
#include "wire/pieces.h"

/* A thread keeps no more room than this from one call to the next. */
#define KEPT_BYTES_MAX ((size_t)64 * 1024)

/* For each thread: the record that has not been claimed yet. */
struct waiting {
	struct capture_record head; /* its kind is 0 if there is none */
	struct text pieces;
	uint64_t claimed_at; /* the time of the thread's last entry or exit */
};

struct bpf_pieces {
	struct tracker *tracker;
	const struct note_start *start;
	const struct stream_position *position;
	size_t room;
};

static enum abi abi_of(const struct bpf_pieces *self, const struct capture_record *head)
{
	return head->flags & CAPTURED_COMPAT ? abi_compat(self->start->abi) : self->start->abi;
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	const struct bpf_pieces *self = state;
	const struct tracker_oracle *oracle = tracker_options(self->tracker)->oracle;
	struct waiting *waiting = thread_room(thread, self->room);

	if (head->kind != CAPTURED_ENTRY && head->kind != CAPTURED_EXIT)
		return;
	if (oracle && head->kind == CAPTURED_ENTRY && head->flags & CAPTURED_COMPAT &&
	    thread->task.abi == self->start->abi)
		oracle->compat_call(oracle->context, &thread->task);
	thread->task.abi = abi_of(self, head);
	if (!(head->flags & CAPTURED_CONTINUES)) {
		waiting->head = *head;
		waiting->pieces.len = 0;
	}
	/* In a gap, its own tracefs record may be lost, and the next call's would claim it. */
	if ((self->position->in_gap && !(head->flags & CAPTURED_SIFTED)) ||
	    waiting->head.time != head->time)
		waiting->head.kind = 0;
	else if (waiting->pieces.len < MEMORY_BYTES_MAX)
		text_add(&waiting->pieces, rest.data, rest.size);
}

static void add_piece(struct call *call, const struct capture_piece *piece, const void *bytes)
{
	if (piece->kind == CAPTURED_INPUT ||
	    (piece->kind == CAPTURED_LATE_INPUT &&
	     captures_late_input_holds(call, piece->address, piece->size)))
		memory_add(&call->memory, piece->address, bytes, piece->size, 0);
	else if (piece->kind == CAPTURED_OUTPUT)
		memory_add(&call->memory, piece->address, bytes, piece->size, PIECE_AFTER);
	else if (piece->kind == CAPTURED_STACK)
		call->new_stack = piece->address;
	else if (piece->kind == CAPTURED_INSTRUCTION)
		call->instruction = piece->address;
	else if (piece->kind == CAPTURED_NETLINK)
		call->netlink = (struct netlink_socket){true, (uint8_t)piece->address};
	else if (piece->kind == CAPTURED_DESCRIPTOR)
		captured_files_keep(call, (int32_t)piece->address,
				    (struct span){bytes, piece->size});
}

/* The execve that starts the command has a stack of systrail's own. */
static void add_pieces(struct tracker *tracker, const struct thread *thread, struct call *call,
		       const struct text *pieces)
{
	const struct span all = {(const uint8_t *)pieces->data, pieces->len};
	struct span rest = all;
	struct capture_piece piece;

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);)
		if (piece.kind != CAPTURED_REGISTERS)
			add_piece(call, &piece, bytes);
		else if (!thread->launching && !call_frames_have_user(call))
			unwinding_add_frames(tracker, call, all, true);
}

/* A record belongs to the one that follows it. A clock too coarse to show that gives no pieces. */
static void claim(const struct bpf_pieces *self, const struct thread *thread,
		  struct waiting *waiting, struct call *call, uint64_t time)
{
	if (call && (waiting->head.flags & CAPTURED_SIFTED ||
		     (waiting->claimed_at < waiting->head.time && waiting->head.time < time)))
		add_pieces(self->tracker, thread, call, &waiting->pieces);
	waiting->head.kind = 0;
	waiting->claimed_at = time;
	if (waiting->pieces.len > KEPT_BYTES_MAX)
		text_free(&waiting->pieces);
}

void bpf_pieces_claim_entry(const struct bpf_pieces *self, struct thread *thread, struct call *call,
			    uint64_t time)
{
	struct waiting *waiting = thread_room(thread, self->room);
	const struct capture_record *head = &waiting->head;
	bool matches = call && head->kind == CAPTURED_ENTRY && head->number == call->nr &&
		       abi_of(self, head) == call->abi;

	claim(self, thread, waiting, matches ? call : NULL, time);
}

/* An exec ends under the number of execve, whichever call it was, and in the new program's ABI. */
void bpf_pieces_claim_exit(const struct bpf_pieces *self, struct thread *thread, struct call *call,
			   int64_t result, uint64_t time)
{
	struct waiting *waiting = thread_room(thread, self->room);
	const struct capture_record *head = &waiting->head;
	bool new_program = head->flags & CAPTURED_NEW_PROGRAM;
	bool matches = call && head->kind == CAPTURED_EXIT && head->value == (int32_t)result &&
		       (new_program ? call->new_program : head->number == call->nr);

	if (matches && new_program)
		thread->task.abi = abi_of(self, head);
	claim(self, thread, waiting, matches ? call : NULL, time);
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct waiting *waiting = thread_room(thread, ((struct bpf_pieces *)state)->room);

	if (event->change >= TASK_SUPERSEDED)
		text_free(&waiting->pieces);
}

static void on_lost(void *state)
{
	const struct bpf_pieces *self = state;
	size_t cursor = 0;

	for (struct thread *thread; (thread = threads_next(self->tracker, &cursor));)
		((struct waiting *)thread_room(thread, self->room))->head.kind = 0;
}

static void on_note(void *state, const struct record *note)
{
	const struct bpf_pieces *self = state;
	struct note_lost lost;

	if (note_read(note, NOTE_CAPTURE_LOST, &lost, sizeof(lost)) && lost.count)
		SINK_CALL(tracker_options(self->tracker)->sink, lost,
			  &(struct lost_event){note->time, (uint16_t)lost.cpu, lost.count,
					       .kind = LOST_CAPTURES});
	if (note_read(note, NOTE_RUNS_SKIPPED, &lost, sizeof(lost)) && lost.count)
		SINK_CALL(tracker_options(self->tracker)->sink, lost,
			  &(struct lost_event){note->time, .count = lost.count, .kind = LOST_RUNS});
}

static void save(void *state, struct saver *saver)
{
	const struct bpf_pieces *self = state;
	size_t cursor = 0;

	for (struct thread *thread; (thread = threads_next(self->tracker, &cursor));) {
		const struct waiting *waiting = thread_room(thread, self->room);

		if (waiting->head.kind)
			saver_add_pieces(saver, waiting->head, &waiting->pieces);
	}
}

static void *create(struct tracker *tracker)
{
	struct bpf_pieces *self = tracker_own(tracker, xcalloc(1, sizeof(*self)));

	*self = (struct bpf_pieces){tracker, tracker_start(tracker), tracker_position(tracker),
				    tracker_reserve_room(tracker, sizeof(struct waiting))};
	return self;
}

const struct decoder bpf_pieces_decoder = {
	.create = create,
	.note = on_note,
	.save = save,
	.capture = on_capture,
	.task = on_task,
	.lost = on_lost,
};
