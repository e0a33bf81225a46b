/* What one sink keeps about each open call. A sink may not write to the call itself. */
#pragma once

#include "model/call.h"

/* Starts as all zeros. */
struct call_table {
	char *items; /* by call->slot */
	size_t count;
};

/* For call_table_item(): makes room for at least count items. */
void call_table_grow(struct call_table *table, size_t count, size_t item_size);
void call_table_free(struct call_table *table);

/*
 * The call's item, which is valid until the table is asked about another call. Items start as all
 * zeros, and the sink must leave one so when its call ends, since a later call gets the same one.
 */
static inline void *call_table_item(struct call_table *table, const struct call *call,
				    size_t item_size)
{
	if (call->slot >= table->count)
		call_table_grow(table, (size_t)call->slot + 1, item_size);
	return table->items + call->slot * item_size;
}
