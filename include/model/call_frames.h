/* The list of a call's frames. */
#pragma once

#include "model/call.h"

void call_frames_add(struct call *call, const struct frame *frame);
/* Adds the frames of another, and takes over how they end. */
void call_frames_copy(struct call *call, const struct call *from);
bool call_frames_have_user(const struct call *call);
