#include "tracker/stacks.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "tracker/frames.h"
#include "tracker/probe_calls.h"

struct stack_event {
	struct field callers;
	struct field count;
};

struct stacks {
	struct tracker *tracker;
	struct stack_event kernel, user;
};

static void add_frame(struct call *call, const struct frame *frame)
{
	if (call->frame_count == call->frame_capacity) {
		call->frame_capacity = MAX(16, call->frame_capacity * 2);
		call->frames =
			xrealloc(call->frames, call->frame_capacity, sizeof(const struct frame *));
	}
	call->frames[call->frame_count++] = frame;
}

/* 0 past the last. The array of a kernel stack is longer than its format says. */
static uint64_t caller(const struct stack_event *event, const struct record *record, size_t index)
{
	size_t offset = event->callers.offset + index * sizeof(uint64_t);
	uint64_t address;

	if (offset + sizeof(address) > record->size ||
	    (event->count.size && index >= field_number(event->count, record)))
		return 0;
	memcpy(&address, record->data + offset, sizeof(address));
	return address == UINT64_MAX ? 0 : address;
}

static struct call *call_wanting(const struct stacks *stacks, const struct thread *thread,
				 enum start_flag flag)
{
	return thread && tracker_start(stacks->tracker)->flags & flag ? thread->newest : NULL;
}

static void on_kernel_stack(void *context, struct thread *thread, const struct record *record)
{
	struct stacks *stacks = context;
	struct call *call = call_wanting(stacks, thread, START_KERNEL_STACKS);
	uint64_t address;

	/* Under a user probe, the kernel is doing nothing but the probing. */
	if (!call || call->frame_count || (call->kind == CALL_PROBE && !probe_call_in_kernel(call)))
		return;
	for (size_t i = 0; (address = caller(&stacks->kernel, record, i)); i++) {
		/* On x86 a probe sees the address after its one-byte breakpoint. */
		bool is_probe = !i && call->kind == CALL_PROBE;
		bool is_past = is_probe && tracker_start(stacks->tracker)->abi == ABI_X86_64;
		const struct frame *frame =
			frames_kernel(stacks->tracker, address - is_past, !is_probe);
		bool leading = !call->frame_count;

		if (!frame->function ? !leading || call->kind != CALL_PROBE
				     : !frames_is_machinery(frame->function) ||
					       !strcmp(frame->function, call->name))
			add_frame(call, frame);
	}
}

/* The true return address of the next diverted call from *outer outwards; 0 if none is known. */
static uint64_t undivert(const struct call **outer)
{
	for (; *outer; *outer = (*outer)->parent) {
		uint64_t address = probe_call_return_address(*outer);

		if (probe_call_is_diverted(*outer) && !probe_is_trampoline(address)) {
			*outer = (*outer)->parent;
			return address;
		}
	}
	return 0;
}

static void add_user_frame(struct stacks *stacks, struct call *call, const struct call **outer,
			   uint64_t address)
{
	const struct frame *frame;

	if (probe_is_trampoline(address))
		address = undivert(outer);
	if ((frame = frames_user(stacks->tracker, call->task->pid, address, true)))
		add_frame(call, frame);
}

static void on_user_stack(void *context, struct thread *thread, const struct record *record)
{
	struct stacks *stacks = context;
	struct call *call = call_wanting(stacks, thread, START_USER_STACKS);

	if (!call || (call->frame_count && !call->frames[call->frame_count - 1]->kernel))
		return;
	bool in_user = call->kind == CALL_PROBE && !probe_call_in_kernel(call);
	const struct call *outer = call->parent;
	uint32_t limit = tracker_options(stacks->tracker)->frame_limit;
	uint32_t kernel_frames = call->frame_count;
	uint64_t address = caller(&stacks->user, record, 0);
	const struct frame *first =
		frames_user(stacks->tracker, call->task->pid, address, !in_user);

	if (first)
		add_frame(call, first);
	/* At its first instruction a function has no frame yet, so the walk skips its caller. */
	if (in_user && probe_call_return_address(call))
		add_user_frame(stacks, call, &outer, probe_call_return_address(call));
	for (size_t i = 1; (address = caller(&stacks->user, record, i)); i++)
		add_user_frame(stacks, call, &outer, address);
	call->frames_cut = limit && call->frame_count - kernel_frames > limit;
	if (call->frames_cut)
		call->frame_count = kernel_frames + limit;
}

static void on_format(void *state, struct tep_event *event)
{
	struct stacks *stacks = state;
	bool kernel = !strcmp(event->name, "kernel_stack");

	if (!kernel && strcmp(event->name, "user_stack") != 0)
		return;
	*(kernel ? &stacks->kernel : &stacks->user) =
		(struct stack_event){field_find(event, "caller"), field_find(event, "size")};
	tracker_bind(stacks->tracker, event->id, kernel ? on_kernel_stack : on_user_stack, stacks);
}

static void *create(struct tracker *tracker)
{
	struct stacks *stacks = xcalloc(1, sizeof(*stacks));

	stacks->tracker = tracker;
	return stacks;
}

const struct decoder stacks_decoder = {
	.create = create,
	.format = on_format,
	.destroy = free,
};
