/* Rows found by a key of any bytes, and kept in the order in which they first came. */
#pragma once

#include "base/map.h"

/* The first member of each row. */
struct table_row {
	const void *key; /* aligned for any type, and followed by a NUL */
	size_t key_size;
	size_t index;
	struct table_row *same_hash;
};

/* Starts as all zeros. */
struct table {
	struct map by_hash;
	void **rows;
	size_t count;
};

/* The row with this key. A new one has row_size bytes, all zero after the struct table_row. */
void *table_row(struct table *table, size_t row_size, const void *key, size_t key_size);

typedef int row_compare(const void *a, const void *b, const void *context);

/* All the rows, in an array to free(). Those that compare equal keep their order. */
void **table_sorted(const struct table *table, row_compare *compare, const void *context);
/* Empties the table, which can then be used again. */
void table_free(struct table *table);
