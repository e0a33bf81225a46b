#include "stream/merge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/map.h"
#include "wire/capture.h"
#include "wire/page.h"

/* A copy of a chunk. */
struct held {
	struct held *next;
	struct chunk chunk;
	uint8_t bytes[];
};

/* At equal times the notes come first, then each CPU's capture records, then each CPU's pages. */
#define NOTES_RANK (-1)
#define PAGES_RANK (UINT16_MAX + 1)

/* What the notes, or one ring of one CPU, have yet to deliver. */
struct queue {
	struct held *first;
	struct held *last;
	struct page_cursor cursor;
	struct record head; /* what it delivers next, while it is in the heap */
	int32_t rank;
};

struct merge {
	struct record_sink consumer;
	struct map cpus;
	struct queue notes;
	struct queue **heap; /* the queues that hold something, earliest first */
	size_t heap_count;
	uint64_t mark;
	bool is_put_back;
};

struct merge *merge_create(struct record_sink consumer)
{
	struct merge *merge = xcalloc(1, sizeof(*merge));

	merge->consumer = consumer;
	merge->notes.rank = NOTES_RANK;
	merge->heap = xcalloc(1, sizeof(struct queue *));
	return merge;
}

static bool is_earlier(const struct queue *a, const struct queue *b)
{
	return a->head.time < b->head.time || (a->head.time == b->head.time && a->rank < b->rank);
}

static void sift_up(struct merge *merge, size_t at)
{
	struct queue *queue = merge->heap[at];

	for (; at && is_earlier(queue, merge->heap[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap[at] = merge->heap[(at - 1) / 2];
	merge->heap[at] = queue;
}

static void sift_down(struct merge *merge)
{
	struct queue **heap = merge->heap;
	struct queue *queue = heap[0];
	size_t at = 0;

	for (size_t child; (child = at * 2 + 1) < merge->heap_count; at = child) {
		if (child + 1 < merge->heap_count && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], queue))
			break;
		heap[at] = heap[child];
	}
	heap[at] = queue;
}

static void drop_first(struct queue *queue)
{
	struct held *held = queue->first;

	queue->first = held->next;
	free(held);
}

/* Takes the record at the cursor. A damaged size ends the chunk. */
static bool next_capture(struct queue *queue)
{
	struct page_cursor *cursor = &queue->cursor;
	size_t left = (size_t)(cursor->end - cursor->at);
	struct capture_record head;

	if (left < sizeof(head))
		return false;
	memcpy(&head, cursor->at, sizeof(head));
	if (head.size < sizeof(head) || head.size > left || head.size % sizeof(uint64_t))
		return false;
	queue->head = (struct record){.time = head.time,
				      .data = cursor->at,
				      .size = head.size,
				      .cpu = head.cpu,
				      .kind = RECORD_CAPTURE};
	cursor->at += head.size;
	return true;
}

/* Loads the queue's head from its first chunk, passing over pages with no record. */
static bool load_first(struct queue *queue)
{
	for (; queue->first; drop_first(queue)) {
		const struct held *held = queue->first;

		if (queue->rank == NOTES_RANK) {
			queue->head = (struct record){.time = held->chunk.time,
						      .data = held->bytes,
						      .value = held->chunk.id,
						      .size = held->chunk.size,
						      .kind = RECORD_NOTE};
			return true;
		}
		if (queue->rank < PAGES_RANK) {
			queue->cursor.at = held->bytes;
			queue->cursor.end = held->bytes + held->chunk.size;
			if (next_capture(queue))
				return true;
			continue;
		}
		page_open(&queue->cursor, held->bytes, held->chunk.size);
		queue->head = (struct record){.cpu = held->chunk.id & ~PAGE_OF_HITS,
					      .kind = RECORD_TRACEFS};
		if (queue->cursor.lost) {
			queue->head.kind = RECORD_LOST;
			queue->head.time = queue->cursor.time;
			queue->head.value = queue->cursor.lost_count;
			return true;
		}
		if (page_next(&queue->cursor, &queue->head))
			return true;
	}
	return false;
}

static bool load_next(struct queue *queue)
{
	if (queue->rank >= PAGES_RANK && page_next(&queue->cursor, &queue->head)) {
		queue->head.kind = RECORD_TRACEFS;
		return true;
	}
	if (queue->head.kind == RECORD_CAPTURE && next_capture(queue))
		return true;
	drop_first(queue);
	return load_first(queue);
}

/* The earliest time that any queue but the first can have. */
static uint64_t time_of_next(const struct merge *merge, uint64_t mark)
{
	for (size_t i = 1; i < MIN(merge->heap_count, 3); i++)
		mark = MIN(mark, merge->heap[i]->head.time);
	return mark;
}

static void deliver_before(struct merge *merge, uint64_t time)
{
	merge->mark = time;
	while (merge->heap_count && (merge->heap[0]->head.time < time || time == UINT64_MAX)) {
		struct queue *queue = merge->heap[0];

		if (queue->head.kind == RECORD_CAPTURE)
			queue->head.value = time_of_next(merge, time);
		merge->consumer.record(merge->consumer.context, &queue->head);
		if (merge->is_put_back) {
			merge->is_put_back = false;
			return;
		}
		if (!load_next(queue))
			merge->heap[0] = merge->heap[--merge->heap_count];
		if (merge->heap_count > 1)
			sift_down(merge);
	}
	if (time != UINT64_MAX)
		merge->consumer.advance(merge->consumer.context, time);
}

bool merge_put_back(struct merge *merge, uint64_t until)
{
	return merge->is_put_back = merge->mark < until;
}

typedef bool record_visitor(void *context, const struct record *record);

static void look_along(const struct queue *queue, record_visitor *visit, void *context)
{
	struct page_cursor cursor = queue->cursor;
	struct record record = {.cpu = queue->head.cpu, .kind = RECORD_TRACEFS};

	for (const struct held *held = queue->first; held;) {
		while (page_next(&cursor, &record))
			if (!visit(context, &record))
				return;
		held = held->next;
		if (!held)
			return;
		page_open(&cursor, held->bytes, held->chunk.size);
		if (cursor.lost && !visit(context, &(struct record){.kind = RECORD_LOST}))
			return;
	}
}

void merge_look_ahead(const struct merge *merge, record_visitor *visit, void *context)
{
	for (size_t i = 0; i < merge->heap_count; i++) {
		const struct queue *queue = merge->heap[i];

		if (queue->rank >= PAGES_RANK && (!i || visit(context, &queue->head)))
			look_along(queue, visit, context);
	}
}

static struct queue *cpu_queue(struct merge *merge, const struct chunk *chunk)
{
	int32_t rank = chunk->id + (chunk->kind == CHUNK_PAGE ? PAGES_RANK : 0);
	struct queue *queue = map_get(&merge->cpus, (uint32_t)rank);

	if (!queue) {
		queue = xcalloc(1, sizeof(*queue));
		queue->rank = rank;
		map_put(&merge->cpus, (uint32_t)rank, queue);
		merge->heap = xrealloc(merge->heap, merge->cpus.count + 1, sizeof(struct queue *));
	}
	return queue;
}

static void append(struct merge *merge, struct queue *queue, struct held *held)
{
	bool was_empty = !queue->first;

	*(was_empty ? &queue->first : &queue->last->next) = held;
	queue->last = held;
	if (was_empty && load_first(queue)) {
		merge->heap[merge->heap_count] = queue;
		sift_up(merge, merge->heap_count++);
	}
}

/* Notes come from several threads, and some carry an earlier time than when they were posted. */
static void insert_note(struct merge *merge, struct held *held)
{
	struct queue *queue = &merge->notes;
	struct held **link = &queue->first;

	if (!queue->first || queue->last->chunk.time <= held->chunk.time) {
		append(merge, queue, held);
		return;
	}
	while ((*link)->chunk.time <= held->chunk.time)
		link = &(*link)->next;
	held->next = *link;
	*link = held;
	load_first(queue);
	for (size_t i = 0; i < merge->heap_count; i++)
		if (merge->heap[i] == queue)
			sift_up(merge, i);
}

void merge_feed(struct merge *merge, const struct chunk *chunk, const void *payload)
{
	if (chunk->kind == CHUNK_MARK)
		deliver_before(merge, chunk->time);
	if (chunk->kind != CHUNK_PAGE && chunk->kind != CHUNK_NOTE && chunk->kind != CHUNK_CAPTURE)
		return;
	struct held *held = xrealloc(NULL, 1, sizeof(*held) + chunk->size);

	held->next = NULL;
	held->chunk = *chunk;
	if (chunk->size)
		memcpy(held->bytes, payload, chunk->size);
	if (chunk->kind == CHUNK_NOTE)
		insert_note(merge, held);
	else
		append(merge, cpu_queue(merge, chunk), held);
}

static void free_queue(void *value)
{
	struct queue *queue = value;

	while (queue->first)
		drop_first(queue);
	free(queue);
}

void merge_destroy(struct merge *merge)
{
	if (!merge)
		return;
	while (merge->notes.first)
		drop_first(&merge->notes);
	map_free(&merge->cpus, free_queue);
	free(merge->heap);
	free(merge);
}
