/*
 * A queue of lines that wait for the screen. Bytes go in as they come, and only whole lines come
 * out. When too many wait, the oldest are dropped and counted.
 */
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

/* Appends bytes, which need not end a line. */
void line_queue_add(struct line_queue *queue, const char *bytes, size_t size);
/* Ends the unfinished line, if there is one. */
void line_queue_end_line(struct line_queue *queue);
/* Drops the oldest lines, and counts them, until what waits is within both limits. */
void line_queue_keep_newest(struct line_queue *queue, size_t bytes, size_t lines);
/*
 * Keeps memory in bounds, as during a pause: once 4 MiB are waiting, drops all but the newest 2
 * MiB.
 */
void line_queue_bound(struct line_queue *queue);
/*
 * Moves lines to out until the next would pass budget bytes, but at least one. If any were dropped,
 * a line that says how many comes first.
 */
void line_queue_take(struct line_queue *queue, size_t budget, struct text *out);
/* Appends the unfinished line to out, and keeps it. */
void line_queue_copy_unfinished(const struct line_queue *queue, struct text *out);

/* The size in bytes of the finished lines. */
static inline size_t line_queue_waiting(const struct line_queue *queue)
{
	return queue->whole - queue->head;
}

/* The size in bytes of the unfinished line. */
static inline size_t line_queue_unfinished(const struct line_queue *queue)
{
	return queue->bytes.len - queue->whole;
}

/* Whether line_queue_take() would give anything. */
static inline bool line_queue_has_news(const struct line_queue *queue)
{
	return line_queue_waiting(queue) || queue->skipped;
}
