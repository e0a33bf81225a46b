/* Puts the frames of Python between the native ones of a call. */
#pragma once

#include "tracker/stacks/call_frames.h"

/* A function that has a frame on the thread's stack. */
struct native_frame {
	uint64_t sp;
	uint32_t end; /* the count of the call's frames, up to and with it */
};

/* Does nothing unless the pieces have such frames. It may cut the stack, or mark it as broken. */
void python_frames_merge(const struct frame_walk *walk, struct span pieces,
			 const struct native_frame *natives, size_t count);
