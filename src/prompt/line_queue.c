#include "prompt/line_queue.h"

#include <inttypes.h>

#define BACKLOG ((size_t)2 << 20)

void lane_add(struct lane *lane, const char *bytes, size_t size)
{
	const char *last = size ? memrchr(bytes, '\n', size) : NULL;

	if (last)
		lane->whole = lane->bytes.len + (size_t)(last - bytes) + 1;
	text_add(&lane->bytes, bytes, size);
}

void lane_end_line(struct lane *lane)
{
	if (lane_unfinished(lane))
		lane_add(lane, "\n", 1);
}

static void advance(struct lane *lane, size_t head)
{
	lane->head = head;
	if (head <= lane->bytes.len / 2)
		return;
	memmove(lane->bytes.data, lane->bytes.data + head, lane->bytes.len - head);
	lane->bytes.len -= head;
	lane->whole -= head;
	lane->head = 0;
}

static size_t line_after(const struct lane *lane, size_t start)
{
	const char *end = memchr(lane->bytes.data + start, '\n', lane->whole - start);

	return (size_t)(end - lane->bytes.data) + 1;
}

/* Not memrchr(): a sanitizer checks its whole range, megabytes for each line. */
static size_t line_before(const struct lane *lane, size_t end)
{
	size_t start = end - 1;

	while (start > lane->head && lane->bytes.data[start - 1] != '\n')
		start--;
	return start;
}

void lane_keep_newest(struct lane *lane, size_t bytes, size_t lines)
{
	size_t kept = lane->whole;

	for (; lines && kept > lane->head; lines--) {
		size_t start = line_before(lane, kept);

		if (lane->whole - start > bytes)
			break;
		kept = start;
	}
	for (size_t at = lane->head; at < kept; at = line_after(lane, at))
		lane->skipped++;
	advance(lane, kept);
}

void lane_bound(struct lane *lane)
{
	if (lane_waiting(lane) > 2 * BACKLOG)
		lane_keep_newest(lane, BACKLOG, SIZE_MAX);
}

void lane_take(struct lane *lane, size_t budget, struct text *out)
{
	if (lane->skipped)
		text_printf(out, "+++ skipped %" PRIu64 " line%s on screen +++\n", lane->skipped,
			    lane->skipped == 1 ? "" : "s");
	lane->skipped = 0;
	if (!lane_waiting(lane))
		return;

	size_t end = line_after(lane, lane->head);

	while (end < lane->whole && line_after(lane, end) - lane->head <= budget)
		end = line_after(lane, end);
	text_add(out, lane->bytes.data + lane->head, end - lane->head);
	advance(lane, end);
}

void lane_copy_unfinished(const struct lane *lane, struct text *out)
{
	if (lane_unfinished(lane))
		text_add(out, lane->bytes.data + lane->whole, lane_unfinished(lane));
}
