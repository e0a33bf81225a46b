/* A hash table from 64-bit keys to non-NULL pointers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_slot {
	uint64_t key;
	void *value;
};

/* Starts as all zeros. */
struct map {
	struct map_slot *slots;
	size_t capacity;
	size_t count;
};

/* The value under key, or NULL. */
void *map_get(const struct map *map, uint64_t key);
/* Stores value under key, in place of any that was there. The old value is not freed. */
void map_put(struct map *map, uint64_t key, void *value);
/* Returns the value that was removed, or NULL. */
void *map_remove(struct map *map, uint64_t key);
/* Walks the values from *cursor = 0 until NULL. The map must not change meanwhile. */
void *map_next(const struct map *map, size_t *cursor);
/* Frees the table, and each value with release unless that is NULL. */
void map_free(struct map *map, void (*release)(void *value));
