#include "tracker/stacks/stacks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/probes/pairing.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/frames.h"

struct stack_event {
	struct field callers;
	struct field count;
};

struct stacks {
	struct tracker *tracker;
	struct stack_event kernel, user;
};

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
	if (!call || (call->frame_count && call->frames[0]->kernel) ||
	    (call->kind == CALL_PROBE && !probe_call_in_kernel(call)))
		return;
	uint32_t user_frames = call->frame_count;

	for (size_t i = 0; (address = caller(&stacks->kernel, record, i)); i++) {
		/* On x86 a probe sees the address after its one-byte breakpoint. */
		bool is_probe = !i && call->kind == CALL_PROBE;
		bool is_past = is_probe && tracker_start(stacks->tracker)->abi == ABI_X86_64;
		const struct frame *frame =
			frames_kernel(stacks->tracker, address - is_past, !is_probe);
		bool leading = call->frame_count == user_frames;

		/* An old kernel cannot walk on past a probed function's return, which this shows.
		 */
		bool is_cut = frame->function && strstr(frame->function, "_trampoline") &&
			      !caller(&stacks->kernel, record, i + 1);

		if (is_cut || (!frame->function ? !leading || call->kind != CALL_PROBE
						: !frames_is_machinery(frame->function) ||
							  !strcmp(frame->function, call->name)))
			call_frames_add(call, frame);
	}
	/* The BPF capture gives a syscall's user stack ahead of this. */
	for (uint32_t i = 0; i < user_frames; i++)
		call_frames_add(call, call->frames[i]);
	call->frame_count -= user_frames;
	if (user_frames)
		memmove(call->frames, call->frames + user_frames,
			call->frame_count * sizeof(const struct frame *));
}

/* The tracer's own frames come first. */
void stacks_add_callers(struct tracker *tracker, struct call *call, struct span callers)
{
	uint64_t address;

	if (!(tracker_start(tracker)->flags & START_KERNEL_STACKS) || call->frame_count)
		return;
	for (size_t at = 0; at + sizeof(address) <= callers.size; at += sizeof(address)) {
		memcpy(&address, callers.data + at, sizeof(address));
		const struct frame *frame = frames_kernel(tracker, address, true);
		const char *name = frame->function;

		if (name && !frames_is_machinery(name) && !strstr(name, "bpf_") &&
		    !strstr(name, "perf_trace_"))
			call_frames_add(call, frame);
	}
}

/* Without BPF, the kernel walks the stack by frame pointers. */
static void on_user_stack(void *context, struct thread *thread, const struct record *record)
{
	struct stacks *stacks = context;
	struct call *call = call_wanting(stacks, thread, START_USER_STACKS);

	if (!call || call_frames_have_user(call))
		return;
	bool in_user = call->kind == CALL_PROBE && !probe_call_in_kernel(call);
	struct frame_walk walk = frame_walk_begin(stacks->tracker, call);
	uint64_t address = caller(&stacks->user, record, 0);

	frame_walk_add(&walk, address, !in_user);
	/* At its first instruction a function has no frame yet, so the walk skips its caller. */
	if (in_user && probe_call_return_address(call))
		frame_walk_add(&walk, frame_walk_undivert(&walk, probe_call_return_address(call)),
			       true);
	for (size_t i = 1; (address = caller(&stacks->user, record, i)); i++)
		frame_walk_add(&walk, frame_walk_undivert(&walk, address), true);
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
