#include "stream/merge.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/map.h"
#include "wire/page.h"

/* A copy of a page or a note. */
struct held {
	struct held *next;
	struct chunk chunk;
	uint8_t bytes[];
};

/* The queue of one CPU, or of the notes. */
struct lane {
	struct held *first;
	struct held *last;
	struct page_cursor cursor;
	struct record head; /* what it delivers next, while it is in the heap */
	int32_t rank;	    /* breaks ties: -1 for the notes, else the CPU */
};

struct merge {
	struct merge_consumer consumer;
	struct map cpus;
	struct lane notes;
	struct lane **heap; /* the lanes that hold something, earliest first */
	size_t heap_count;
};

struct merge *merge_create(struct merge_consumer consumer)
{
	struct merge *merge = xcalloc(1, sizeof(*merge));

	merge->consumer = consumer;
	merge->notes.rank = -1;
	merge->heap = xcalloc(1, sizeof(struct lane *));
	return merge;
}

static bool is_earlier(const struct lane *a, const struct lane *b)
{
	return a->head.time < b->head.time || (a->head.time == b->head.time && a->rank < b->rank);
}

static void sift_up(struct merge *merge, size_t at)
{
	struct lane *lane = merge->heap[at];

	for (; at && is_earlier(lane, merge->heap[(at - 1) / 2]); at = (at - 1) / 2)
		merge->heap[at] = merge->heap[(at - 1) / 2];
	merge->heap[at] = lane;
}

static void sift_down(struct merge *merge)
{
	struct lane **heap = merge->heap;
	struct lane *lane = heap[0];
	size_t at = 0;

	for (size_t child; (child = at * 2 + 1) < merge->heap_count; at = child) {
		if (child + 1 < merge->heap_count && is_earlier(heap[child + 1], heap[child]))
			child++;
		if (!is_earlier(heap[child], lane))
			break;
		heap[at] = heap[child];
	}
	heap[at] = lane;
}

static void drop_first(struct lane *lane)
{
	struct held *held = lane->first;

	lane->first = held->next;
	free(held);
}

/* Loads the lane's head from its first chunk, passing over pages with no record. */
static bool load_first(struct lane *lane)
{
	for (; lane->first; drop_first(lane)) {
		const struct held *held = lane->first;

		if (lane->rank < 0) {
			lane->head = (struct record){.time = held->chunk.time,
						     .data = held->bytes,
						     .value = held->chunk.id,
						     .size = held->chunk.size,
						     .kind = RECORD_NOTE};
			return true;
		}
		page_open(&lane->cursor, held->bytes, held->chunk.size);
		lane->head = (struct record){.cpu = held->chunk.id, .kind = RECORD_EVENT};
		if (lane->cursor.lost) {
			lane->head.kind = RECORD_LOST;
			lane->head.time = lane->cursor.time;
			lane->head.value = lane->cursor.lost_count;
			return true;
		}
		if (page_next(&lane->cursor, &lane->head))
			return true;
	}
	return false;
}

static bool load_next(struct lane *lane)
{
	if (page_next(&lane->cursor, &lane->head)) {
		lane->head.kind = RECORD_EVENT;
		return true;
	}
	drop_first(lane);
	return load_first(lane);
}

static void deliver_before(struct merge *merge, uint64_t time)
{
	while (merge->heap_count && (merge->heap[0]->head.time < time || time == UINT64_MAX)) {
		struct lane *lane = merge->heap[0];

		merge->consumer.record(merge->consumer.context, &lane->head);
		if (!load_next(lane))
			merge->heap[0] = merge->heap[--merge->heap_count];
		if (merge->heap_count > 1)
			sift_down(merge);
	}
	if (time != UINT64_MAX)
		merge->consumer.advance(merge->consumer.context, time);
}

static struct lane *cpu_lane(struct merge *merge, uint16_t cpu)
{
	struct lane *lane = map_get(&merge->cpus, cpu);

	if (!lane) {
		lane = xcalloc(1, sizeof(*lane));
		lane->rank = cpu;
		map_put(&merge->cpus, cpu, lane);
		merge->heap = xrealloc(merge->heap, merge->cpus.count + 1, sizeof(struct lane *));
	}
	return lane;
}

static void append(struct merge *merge, struct lane *lane, struct held *held)
{
	bool was_empty = !lane->first;

	*(was_empty ? &lane->first : &lane->last->next) = held;
	lane->last = held;
	if (was_empty && load_first(lane)) {
		merge->heap[merge->heap_count] = lane;
		sift_up(merge, merge->heap_count++);
	}
}

/* Notes come from several threads, and some carry an earlier time than when they were posted. */
static void insert_note(struct merge *merge, struct held *held)
{
	struct lane *lane = &merge->notes;
	struct held **link = &lane->first;

	if (!lane->first || lane->last->chunk.time <= held->chunk.time) {
		append(merge, lane, held);
		return;
	}
	while ((*link)->chunk.time <= held->chunk.time)
		link = &(*link)->next;
	held->next = *link;
	*link = held;
	load_first(lane);
	for (size_t i = 0; i < merge->heap_count; i++)
		if (merge->heap[i] == lane)
			sift_up(merge, i);
}

void merge_feed(struct merge *merge, const struct chunk *chunk, const void *payload)
{
	if (chunk->kind == CHUNK_MARK)
		deliver_before(merge, chunk->time);
	if (chunk->kind != CHUNK_PAGE && chunk->kind != CHUNK_NOTE)
		return;
	struct held *held = xrealloc(NULL, 1, sizeof(*held) + chunk->size);

	held->next = NULL;
	held->chunk = *chunk;
	if (chunk->size)
		memcpy(held->bytes, payload, chunk->size);
	if (chunk->kind == CHUNK_NOTE)
		insert_note(merge, held);
	else
		append(merge, cpu_lane(merge, chunk->id), held);
}

static void free_lane(void *value)
{
	struct lane *lane = value;

	while (lane->first)
		drop_first(lane);
	free(lane);
}

void merge_destroy(struct merge *merge)
{
	if (!merge)
		return;
	while (merge->notes.first)
		drop_first(&merge->notes);
	map_free(&merge->cpus, free_lane);
	free(merge->heap);
	free(merge);
}
