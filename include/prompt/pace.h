/*
 * Keeps what is on its way to the terminal small, since the echo of a key queues behind it. The
 * buffers of ptys and of ssh hide a slow terminal from write(), so we ask it for its status (ANSI
 * DSR) after some output, and the answer tells that it has caught up, and how long that took.
 */
#pragma once

#include <stdbool.h>

#include "base/text.h"

#define PACE_QUESTION "\33[5n"
#define PACE_ANSWER "\33[0n"

struct pace {
	size_t window;	   /* how many bytes may be on their way */
	size_t sent;	   /* how many are */
	size_t sent_first; /* of those, the ones ahead of the open question */
	uint64_t asked_at; /* 0 while no question is open */
	uint64_t quickest; /* the shortest time to an answer; 0 before the first */
	uint64_t frame_at;
};

/*
 * Starts pacing. The caller must send a first PACE_QUESTION now: with nothing ahead of it, its
 * answer times the connection itself.
 */
void pace_init(struct pace *pace, uint64_t now);
/* How many bytes a frame, one redrawing of the screen, may have now. 0 means wait. */
size_t pace_budget(const struct pace *pace, uint64_t now);
/* The time from which pace_budget() may be more than 0 again. */
uint64_t pace_next_frame(const struct pace *pace);
/* Counts a frame of this size as sent. Returns whether PACE_QUESTION should follow it. */
bool pace_count(struct pace *pace, size_t bytes, uint64_t now);
/*
 * Takes the terminal's answers out of its input. Returns how many bytes at the start are surely
 * keys; the rest may be the beginning of an answer.
 */
size_t pace_take_answers(struct pace *pace, struct text *input, uint64_t now);
/* Until when an answer is worth waiting for; 0 if none is due. */
uint64_t pace_answer_deadline(const struct pace *pace);
