/* Lines that wait for the screen, and the unfinished one behind them. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Starts as all zeros. */
struct lane {
	struct text bytes;
	size_t head;	  /* the first byte not yet taken */
	size_t whole;	  /* the end of the last finished line */
	uint64_t skipped; /* lines dropped just before head */
};

void lane_add(struct lane *lane, const char *bytes, size_t size);
/* Ends the unfinished line, if there is one. */
void lane_end_line(struct lane *lane);
/* Drops the oldest lines, and counts them, until what waits is within both limits. */
void lane_keep_newest(struct lane *lane, size_t bytes, size_t lines);
/* The same, to the newest 2 MiB once twice that is waiting, as it may during a pause. */
void lane_bound(struct lane *lane);
/*
 * Moves lines to out until the next would pass budget, but at least one. They come after a line
 * that says how many were skipped, if any were.
 */
void lane_take(struct lane *lane, size_t budget, struct text *out);
void lane_copy_unfinished(const struct lane *lane, struct text *out);

/* The size of the finished lines. */
static inline size_t lane_waiting(const struct lane *lane)
{
	return lane->whole - lane->head;
}

static inline size_t lane_unfinished(const struct lane *lane)
{
	return lane->bytes.len - lane->whole;
}

static inline bool lane_has_news(const struct lane *lane)
{
	return lane_waiting(lane) || lane->skipped;
}
