/* Builds up the frames of a call: the kernel's first, and then the user's. */
#pragma once

#include "model/call_frames.h"
#include "tracker/decoder.h"

/* Where a user stack is being added. */
struct frame_walk {
	struct tracker *tracker;
	struct call *call;
	const struct call *outer; /* the next open call that may have had its return diverted */
	uint32_t kernel_frames;
};

struct frame_walk frame_walk_begin(struct tracker *tracker, struct call *call);
/* The true return address, where a return probe has put its trampoline's on the stack. */
uint64_t frame_walk_undivert(struct frame_walk *walk, uint64_t address);
/* Adds the functions at an address. False if it holds no code, or the stack is over its limit. */
bool frame_walk_add(struct frame_walk *walk, uint64_t address, bool returns_here);
/* Drops the frames beyond that limit. */
void frame_walk_cut(const struct frame_walk *walk);
