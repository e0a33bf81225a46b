#include "tracker/calls/call_memory.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "syscalls/roles.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/nesting.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/stacks.h"
#include "tracker/stacks/unwinding.h"
#include "tracker/threads.h"
#include "wire/pieces.h"

#define BRIEF_NS NS_PER_MS

struct call_memory {
	struct tracker *tracker;
	struct memory launch;
};

static bool takes_late_input(const struct call *call, uint64_t address, size_t size)
{
	unsigned uses = 0;

	if (!call->syscall || memory_at(&call->memory, MEMORY_BEFORE, address).size >= size ||
	    memory_at(&call->memory, MEMORY_AFTER, address).size ||
	    (syscall_is_exec(call->syscall) && call->new_program))
		return false;
	for (unsigned i = 0; i < syscall_arg_count(call->syscall); i++)
		uses += call->args[i] == address;
	return uses < 2;
}

/* A thread that writes to the input of a brief call races with the kernel's own reading as well. */
void call_memory_add_late(struct tracker *tracker, struct call *call, uint64_t address,
			  struct span bytes, uint32_t flags)
{
	if (!takes_late_input(call, address, bytes.size))
		return;
	if ((call->shares_memory || thread_of(call->task)->process->running > 1) &&
	    (call->lacks_entry || tracker_position(tracker)->time > call->start + BRIEF_NS)) {
		flags |= PIECE_LATE;
		call->has_late = true;
	}
	memory_add(&call->memory, address, bytes.data, bytes.size, flags);
}

static void add_piece(struct tracker *tracker, struct call *call, const struct capture_piece *piece,
		      const void *bytes)
{
	if (piece->kind == CAPTURED_INPUT)
		memory_add(&call->memory, piece->address, bytes, piece->size, 0);
	else if (piece->kind == CAPTURED_SHARERS)
		call->shares_memory = piece->address > 1;
	else if (piece->kind == CAPTURED_LATE_INPUT)
		call_memory_add_late(tracker, call, piece->address,
				     (struct span){bytes, piece->size}, 0);
	else if (piece->kind == CAPTURED_OUTPUT)
		memory_add(&call->memory, piece->address, bytes, piece->size, PIECE_AFTER);
	else if (piece->kind == CAPTURED_STACK)
		call->new_stack = piece->address;
	else if (piece->kind == CAPTURED_INSTRUCTION)
		call->instruction = piece->address;
	else if (piece->kind == CAPTURED_NAMESPACES && piece->size == sizeof(call->namespaces))
		memcpy(&call->namespaces, bytes, piece->size);
	else if (piece->kind == CAPTURED_FILE_NAME)
		memcpy(call->file_name, &piece->address, sizeof(piece->address));
	else if (piece->kind == CAPTURED_NETLINK)
		call->netlink = (struct netlink_socket){true, (uint8_t)piece->address};
	else if (piece->kind == CAPTURED_DESCRIPTOR)
		captured_files_keep(call, (int32_t)piece->address,
				    (struct span){bytes, piece->size});
}

/* The execve that starts the command has a stack of systrail's own. */
void call_memory_add_pieces(struct tracker *tracker, struct thread *thread, struct span pieces)
{
	struct call *call = thread->syscall;
	struct capture_piece piece;
	struct span rest = pieces;

	for (const uint8_t *bytes; pieces_next(&rest, &piece, &bytes);) {
		/* Only BPF has missed its entry, and what follows was read too late. */
		if (piece.kind == CAPTURED_ARGUMENTS && !call->lacks_entry)
			break;
		if (piece.kind == CAPTURED_CALLERS)
			stacks_add_callers(tracker, call, (struct span){bytes, piece.size});
		else if (piece.kind != CAPTURED_REGISTERS)
			add_piece(tracker, call, &piece, bytes);
		else if (!thread->launching && !call_frames_have_user(call))
			unwinding_add_frames(tracker, call, pieces, STANDS_PAST);
	}
}

void call_memory_add_launch(struct tracker *tracker, struct call *call)
{
	const struct call_memory *self = tracker_decoder_state(tracker, &call_memory_decoder);

	memory_add_all(&call->memory, &self->launch);
}

/* An empty piece ends what was read from a blocked call. */
static void add_blocked_memory(struct tracker *tracker, struct note_memory head, struct span bytes)
{
	struct thread *thread = threads_find(tracker, head.kernel_tid);
	struct call *call = thread ? thread->syscall : NULL;

	if (!call || call->start != head.call_start ||
	    tracker_spans_gap(tracker, call, call->cpu, tracker_position(tracker)->time))
		return;
	memory_add(&call->memory, head.address, bytes.data, bytes.size,
		   head.flags & (PIECE_STRING | PIECE_UNSURE));
	call->has_unsure |= head.flags & PIECE_UNSURE;
	call->settled |= !bytes.size;
}

static void on_note(void *state, const struct record *note)
{
	struct call_memory *self = state;
	struct note_memory head;

	if (note_read(note, NOTE_MEMORY, &head, sizeof(head)))
		add_blocked_memory(self->tracker, head, record_from(note, sizeof(head)));
	else if (note_read(note, NOTE_LAUNCH, &head, sizeof(head)))
		memory_add(&self->launch, head.address, note->data + sizeof(head),
			   note->size - sizeof(head), head.flags & PIECE_STRING);
}

/* The event has execve's path exactly as it was passed, even from an untouched page. */
static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	struct call *call = thread->syscall;

	(void)state;
	if (event->change != TASK_EXEC || !call || !syscall_is_exec(call->syscall))
		return;
	call->new_program = true;
	if (call->syscall == syscall_by_name("execve") && *event->path)
		memory_add(&call->memory, call->args[0], event->path, strlen(event->path) + 1,
			   PIECE_STRING);
}

static void *create(struct tracker *tracker)
{
	struct call_memory *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	return self;
}

static void destroy(void *state)
{
	memory_free(&((struct call_memory *)state)->launch);
	free(state);
}

const struct decoder call_memory_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.destroy = destroy,
};
