#include "output/reports/table.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static uint64_t hash_bytes(const uint8_t *bytes, size_t size)
{
	uint64_t hash = size;
	uint64_t word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
		hash ^= hash >> 29;
	}
	for (word = 0; size; size--)
		word = word << 8 | *bytes++;
	return hash ^ word;
}

void *table_row(struct table *table, size_t row_size, const void *key, size_t key_size)
{
	uint64_t hash = hash_bytes(key, key_size);
	struct table_row *first = map_get(&table->by_hash, hash);

	for (struct table_row *row = first; row; row = row->same_hash)
		if (row->key_size == key_size && !memcmp(row->key, key, key_size))
			return row;
	struct table_row *row = xcalloc(1, row_size);

	*row = (struct table_row){xmemdup(key, key_size), key_size, table->count, first};
	map_put(&table->by_hash, hash, row);
	ARRAY_PUSH(table->rows, table->count, row);
	return row;
}

struct order {
	row_compare *compare;
	const void *context;
};

static int compare_stably(const void *left, const void *right, void *context)
{
	const struct order *order = context;
	const struct table_row *a = *(void *const *)left;
	const struct table_row *b = *(void *const *)right;
	int result = order->compare(a, b, order->context);

	return result ? result : (a->index > b->index) - (a->index < b->index);
}

void **table_sorted(const struct table *table, row_compare *compare, const void *context)
{
	void **rows = xcalloc(table->count + 1, sizeof(void *));
	struct order order = {compare, context};

	for (size_t i = 0; i < table->count; i++)
		rows[i] = table->rows[i];
	qsort_r(rows, table->count, sizeof(void *), compare_stably, &order);
	return rows;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct table_row *row = table->rows[i];

		free((void *)row->key);
		free(row);
	}
	free(table->rows);
	map_free(&table->by_hash, NULL);
	*table = (struct table){0};
}
