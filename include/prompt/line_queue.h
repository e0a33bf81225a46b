/* Lines that wait for the screen, and the unfinished one behind them. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Starts as all zeros. */
struct line_queue {
	struct text bytes;
	size_t head;	  /* the first byte not yet taken */
	size_t whole;	  /* the end of the last finished line */
	uint64_t skipped; /* lines dropped just before head */
};

void line_queue_add(struct line_queue *queue, const char *bytes, size_t size);
/* Ends the unfinished line, if there is one. */
void line_queue_end_line(struct line_queue *queue);
/* Drops the oldest lines, and counts them, until what waits is within both limits. */
void line_queue_keep_newest(struct line_queue *queue, size_t bytes, size_t lines);
/* The same, to the newest 2 MiB once twice that is waiting, as it may during a pause. */
void line_queue_bound(struct line_queue *queue);
/*
 * Moves lines to out until the next would pass budget, but at least one. They come after a line
 * that says how many were skipped, if any were.
 */
void line_queue_take(struct line_queue *queue, size_t budget, struct text *out);
void line_queue_copy_unfinished(const struct line_queue *queue, struct text *out);

/* The size of the finished lines. */
static inline size_t line_queue_waiting(const struct line_queue *queue)
{
	return queue->whole - queue->head;
}

static inline size_t line_queue_unfinished(const struct line_queue *queue)
{
	return queue->bytes.len - queue->whole;
}

static inline bool line_queue_has_news(const struct line_queue *queue)
{
	return line_queue_waiting(queue) || queue->skipped;
}
