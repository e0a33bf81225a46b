#include "tracker/probes/parked_calls.h"

#include <stdlib.h>

#include "base/alloc.h"

#define PID_SHIFT 42

static uint64_t key_of(int32_t pid, uint64_t frame)
{
	return (uint64_t)pid << PID_SHIFT ^ frame;
}

void parked_add(struct parked_calls *parked, const struct parked_call *call)
{
	struct parked_call *copy = xmemdup(call, sizeof(*call));
	uint64_t key = key_of(call->pid, call->frame);

	copy->next = map_get(&parked->by_frame, key);
	map_put(&parked->by_frame, key, copy);
}

struct parked_call *parked_find(const struct parked_calls *parked, int32_t pid, uint64_t frame,
				const struct parked_call *after)
{
	struct parked_call *call =
		after ? after->next : map_get(&parked->by_frame, key_of(pid, frame));

	while (call && call->pid != pid)
		call = call->next;
	return call;
}

static void free_chain(void *first)
{
	for (struct parked_call *call = first, *next; call; call = next) {
		next = call->next;
		text_free(&call->held.record);
		free(call);
	}
}

void parked_end(struct parked_calls *parked, struct parked_call *call, struct thread *thread,
		enum call_end end, uint64_t time)
{
	uint64_t key = key_of(call->pid, call->frame);
	struct parked_call *first = map_remove(&parked->by_frame, key);
	struct parked_call **link = &first;

	while (*link != call)
		link = &(*link)->next;
	*link = call->next;
	if (first)
		map_put(&parked->by_frame, key, first);
	if (call->why == PARKED_SUSPENDED)
		held_call_show(&call->held, thread, end, time, NULL);
	call->next = NULL;
	free_chain(call);
}

static int compare_ages(const void *left, const void *right)
{
	uint64_t a = (*(struct parked_call *const *)left)->held.start;
	uint64_t b = (*(struct parked_call *const *)right)->held.start;

	return (a > b) - (a < b);
}

void parked_end_all(struct parked_calls *parked, struct thread *thread, enum call_end end,
		    uint64_t time)
{
	struct parked_call **all = NULL;
	size_t cursor = 0;
	size_t count = 0;

	for (struct parked_call *call; (call = map_next(&parked->by_frame, &cursor));)
		for (; call; call = call->next)
			if (call->pid == thread->task.pid)
				ARRAY_PUSH(all, count, call);
	if (count)
		qsort(all, count, sizeof(struct parked_call *), compare_ages);
	for (size_t i = 0; i < count; i++)
		parked_end(parked, all[i], thread, end, time);
	free(all);
}

void parked_free(struct parked_calls *parked)
{
	map_free(&parked->by_frame, free_chain);
}
