#include "tracker/stacks/call_frames.h"

#include "tracker/probes/pairing.h"
#include "tracker/stacks/frames.h"

#define USER_FRAMES_MAX 2048

struct frame_walk frame_walk_begin(struct tracker *tracker, struct call *call)
{
	return (struct frame_walk){tracker, call, call->parent, call->frame_count};
}

uint64_t frame_walk_undivert(struct frame_walk *walk, uint64_t address)
{
	for (; probe_is_trampoline(address) && walk->outer; walk->outer = walk->outer->parent)
		if (probe_call_is_diverted(walk->outer))
			address = probe_call_return_address(walk->outer);
	return address;
}

static uint32_t limit_of(const struct frame_walk *walk)
{
	return tracker_options(walk->tracker)->frame_limit ?: USER_FRAMES_MAX;
}

void frame_walk_cut(const struct frame_walk *walk)
{
	struct call *call = walk->call;

	if (call->frame_count - walk->kernel_frames <= limit_of(walk))
		return;
	call->frame_count = walk->kernel_frames + limit_of(walk);
	call->frames_cut = true;
	call->frames_broken = false;
}

bool frame_walk_add(struct frame_walk *walk, uint64_t address, bool returns_here)
{
	struct call *call = walk->call;
	const struct frame *first =
		frames_user(walk->tracker, call->task->pid, address, returns_here);

	for (const struct frame *frame = first; frame;
	     frame = frames_around(walk->tracker, frame)) {
		if (call->frame_count - walk->kernel_frames >= limit_of(walk)) {
			call->frames_cut = true;
			return false;
		}
		call_frames_add(call, frame);
	}
	return first;
}
