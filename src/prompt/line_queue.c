#include "prompt/line_queue.h"

#include <inttypes.h>

#define BACKLOG ((size_t)2 << 20)

void line_queue_add(struct line_queue *queue, const char *bytes, size_t size)
{
	const char *last = size ? memrchr(bytes, '\n', size) : NULL;

	if (last)
		queue->whole = queue->bytes.len + (size_t)(last - bytes) + 1;
	text_add(&queue->bytes, bytes, size);
}

void line_queue_end_line(struct line_queue *queue)
{
	if (line_queue_unfinished(queue))
		line_queue_add(queue, "\n", 1);
}

static void advance(struct line_queue *queue, size_t head)
{
	queue->head = head;
	if (head <= queue->bytes.len / 2)
		return;
	memmove(queue->bytes.data, queue->bytes.data + head, queue->bytes.len - head);
	queue->bytes.len -= head;
	queue->whole -= head;
	queue->head = 0;
}

static size_t line_after(const struct line_queue *queue, size_t start)
{
	const char *end = memchr(queue->bytes.data + start, '\n', queue->whole - start);

	return (size_t)(end - queue->bytes.data) + 1;
}

/* Not memrchr(): a sanitizer checks its whole range, megabytes for each line. */
static size_t line_before(const struct line_queue *queue, size_t end)
{
	size_t start = end - 1;

	while (start > queue->head && queue->bytes.data[start - 1] != '\n')
		start--;
	return start;
}

void line_queue_keep_newest(struct line_queue *queue, size_t bytes, size_t lines)
{
	size_t kept = queue->whole;

	for (; lines && kept > queue->head; lines--) {
		size_t start = line_before(queue, kept);

		if (queue->whole - start > bytes)
			break;
		kept = start;
	}
	for (size_t at = queue->head; at < kept; at = line_after(queue, at))
		queue->skipped++;
	advance(queue, kept);
}

void line_queue_bound(struct line_queue *queue)
{
	if (line_queue_waiting(queue) > 2 * BACKLOG)
		line_queue_keep_newest(queue, BACKLOG, SIZE_MAX);
}

void line_queue_take(struct line_queue *queue, size_t budget, struct text *out)
{
	if (queue->skipped)
		text_printf(out, "+++ skipped %" PRIu64 " line%s on screen +++\n", queue->skipped,
			    queue->skipped == 1 ? "" : "s");
	queue->skipped = 0;
	if (!line_queue_waiting(queue))
		return;

	size_t end = line_after(queue, queue->head);

	while (end < queue->whole && line_after(queue, end) - queue->head <= budget)
		end = line_after(queue, end);
	text_add(out, queue->bytes.data + queue->head, end - queue->head);
	advance(queue, end);
}

void line_queue_copy_unfinished(const struct line_queue *queue, struct text *out)
{
	if (line_queue_unfinished(queue))
		text_add(out, queue->bytes.data + queue->whole, line_queue_unfinished(queue));
}
