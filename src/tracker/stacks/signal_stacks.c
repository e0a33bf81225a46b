#include "tracker/stacks/signal_stacks.h"

#include <signal.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "tracker/descriptors/captured_files.h"
#include "tracker/stacks/unwinding.h"
#include "wire/pieces.h"

struct signal_stack {
	int signal; /* 0 once it has been told */
	struct call call;
	bool has_fault;
	struct fault fault;
};

struct signal_stacks {
	struct map by_serial;
};

static void free_stack(void *item)
{
	struct signal_stack *stack = item;

	if (!stack)
		return;
	free(stack->call.frames);
	free((char *)stack->fault.file);
	free(stack);
}

/* False if the mapping does not explain the signal. Another thread may have changed it since. */
static bool explain(struct fault *out, int signal, const struct captured_fault *fault, bool is_code)
{
	uint32_t rights = fault->access & (CAPTURED_MAPPED - 1);
	bool is_guard = fault->access & CAPTURED_NEAR_STACK;

	out->offset = fault->offset;
	if (signal == SIGBUS) {
		out->kind = FAULT_PAST_END;
		return out->file && fault->offset >= fault->file_size;
	}
	if (fault->code == SEGV_MAPERR) {
		out->kind = is_guard ? FAULT_STACK_GUARD : FAULT_UNMAPPED;
		return is_guard || !(fault->access & CAPTURED_MAPPED);
	}
	if (fault->code != SEGV_ACCERR || !(fault->access & CAPTURED_MAPPED))
		return false;
	if (!rights) {
		out->kind = is_guard && !out->file ? FAULT_STACK_GUARD : FAULT_NO_ACCESS;
		return true;
	}
	out->kind = is_code ? FAULT_NOT_CODE : FAULT_READ_ONLY;
	return !(rights & (is_code ? CAPTURED_EXECUTABLE : CAPTURED_WRITABLE));
}

/* Returns whether the instruction itself could not be fetched. */
static bool take_fault(struct signal_stack *stack, struct span pieces, uint64_t pc)
{
	struct capture_piece piece;
	const uint8_t *bytes = pieces_find(pieces, CAPTURED_DESCRIPTOR, &piece);
	struct captured_fault fault;

	if (bytes)
		stack->fault.file = captured_files_path((struct span){bytes, piece.size});
	bytes = pieces_find(pieces, CAPTURED_FAULT, &piece);
	if (!bytes || piece.size < sizeof(fault))
		return false;
	memcpy(&fault, bytes, sizeof(fault));
	stack->has_fault = explain(&stack->fault, stack->signal, &fault, piece.address == pc);
	return piece.address == pc && stack->signal == SIGSEGV;
}

void signal_stacks_take(struct tracker *tracker, struct thread *thread, int signal,
			struct span pieces)
{
	struct signal_stacks *self = tracker_decoder_state(tracker, &signal_stacks_decoder);
	struct signal_stack *stack = xcalloc(1, sizeof(*stack));

	free_stack(map_remove(&self->by_serial, thread->task.serial));
	map_put(&self->by_serial, thread->task.serial, stack);
	*stack = (struct signal_stack){signal, .call.task = &thread->task};
	bool is_astray = take_fault(stack, pieces, unwinding_pc(tracker, pieces));

	unwinding_add_frames(tracker, &stack->call, pieces,
			     is_astray ? STANDS_ASTRAY : STANDS_AS_ENTERED);
}

void signal_stacks_add(struct tracker *tracker, struct thread *thread, struct signal_event *event)
{
	struct signal_stacks *self = tracker_decoder_state(tracker, &signal_stacks_decoder);
	struct signal_stack *stack = map_get(&self->by_serial, thread->task.serial);

	if (!stack || stack->signal != event->signal)
		return;
	stack->signal = 0;
	event->stack = &stack->call;
	event->fault = stack->has_fault ? &stack->fault : NULL;
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	if (event->change >= TASK_EXEC)
		free_stack(map_remove(&((struct signal_stacks *)state)->by_serial,
				      thread->task.serial));
}

/* A stack whose signal was lost must not go to the next one. */
static void forget(void *state)
{
	struct signal_stacks *self = state;

	map_free(&self->by_serial, free_stack);
	self->by_serial = (struct map){0};
}

static void *create(struct tracker *tracker)
{
	return tracker_own(tracker, xcalloc(1, sizeof(struct signal_stacks)));
}

const struct decoder signal_stacks_decoder = {
	.create = create,
	.task = on_task,
	.lost = forget,
	.destroy = forget,
};
