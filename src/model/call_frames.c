#include "model/call_frames.h"

#include <sys/param.h>

#include "base/alloc.h"

void call_frames_add(struct call *call, const struct frame *frame)
{
	if (call->frame_count == call->frame_capacity) {
		call->frame_capacity = MAX(16, call->frame_capacity * 2);
		call->frames =
			xrealloc(call->frames, call->frame_capacity, sizeof(const struct frame *));
	}
	call->frames[call->frame_count++] = frame;
}

bool call_frames_have_user(const struct call *call)
{
	return call->frames_broken ||
	       (call->frame_count && !call->frames[call->frame_count - 1]->kernel);
}

void call_frames_copy(struct call *call, const struct call *from)
{
	for (uint32_t i = 0; i < from->frame_count; i++)
		call_frames_add(call, from->frames[i]);
	call->frames_cut = from->frames_cut;
	call->frames_broken = from->frames_broken;
}
