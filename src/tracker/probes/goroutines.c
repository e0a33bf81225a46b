#include "tracker/probes/goroutines.h"

#include <stdlib.h>

#include "base/alloc.h"

/* A goroutine takes more than 64 bytes, and an address has 48 bits. */
#define ADDRESS_SHIFT 6
#define PID_SHIFT 42

struct goroutine *goroutines_get(struct goroutines *goroutines, int32_t pid, uint64_t address)
{
	uint64_t key = (uint64_t)pid << PID_SHIFT ^ address >> ADDRESS_SHIFT;
	struct goroutine *goroutine = map_get(&goroutines->all, key);

	if (!goroutine) {
		goroutine = xcalloc(1, sizeof(*goroutine));
		*goroutine = (struct goroutine){.pid = pid, .key = key};
		map_put(&goroutines->all, key, goroutine);
	}
	return goroutine;
}

void goroutine_pop(struct goroutine *goroutine)
{
	text_free(&goroutine->calls[--goroutine->count].record);
}

static void free_goroutine(void *item)
{
	struct goroutine *goroutine = item;

	while (goroutine->count)
		goroutine_pop(goroutine);
	free(goroutine->calls);
	free(goroutine);
}

void goroutines_tidy(struct goroutines *goroutines, struct goroutine *goroutine)
{
	if (!goroutine->count)
		free_goroutine(map_remove(&goroutines->all, goroutine->key));
}

static int compare_ages(const void *left, const void *right)
{
	uint64_t a = (*(struct goroutine *const *)left)->calls->start;
	uint64_t b = (*(struct goroutine *const *)right)->calls->start;

	return (a > b) - (a < b);
}

size_t goroutines_of(const struct goroutines *goroutines, int32_t pid, struct goroutine ***out)
{
	size_t cursor = 0;
	size_t count = 0;

	*out = NULL;
	for (struct goroutine *goroutine; (goroutine = map_next(&goroutines->all, &cursor));)
		if (goroutine->pid == pid)
			ARRAY_PUSH(*out, count, goroutine);
	if (count)
		qsort(*out, count, sizeof(struct goroutine *), compare_ages);
	return count;
}

void goroutines_free(struct goroutines *goroutines)
{
	map_free(&goroutines->all, free_goroutine);
}
