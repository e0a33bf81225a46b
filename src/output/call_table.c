#include "output/call_table.h"

#include <stdlib.h>

#include "base/alloc.h"

void call_table_grow(struct call_table *table, size_t count, size_t item_size)
{
	count *= 2;
	table->items = xrealloc(table->items, count, item_size);
	memset(table->items + table->count * item_size, 0, (count - table->count) * item_size);
	table->count = count;
}

void call_table_free(struct call_table *table)
{
	free(table->items);
	*table = (struct call_table){0};
}
