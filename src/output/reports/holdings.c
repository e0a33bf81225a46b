#include "output/reports/holdings.h"

#include <search.h>
#include <stdlib.h>

#include "base/alloc.h"

/* A block of no bytes still has its address. */
static uint64_t last_of(const struct held_thing *holding)
{
	uint64_t last = holding->start + (holding->size ? holding->size - 1 : 0);

	return last < holding->start ? UINT64_MAX : last;
}

/* Ranges that overlap are equal. */
static int by_place(const void *left, const void *right)
{
	const struct held_thing *a = left;
	const struct held_thing *b = right;

	return (a->start > last_of(b)) - (last_of(a) < b->start);
}

static void insert(void **tree, struct held_thing holding)
{
	if (!tsearch(xmemdup(&holding, sizeof(holding)), tree, by_place))
		abort();
}

void holdings_release(struct holdings *holdings, enum holding_kind kind, uint64_t start,
		      uint64_t size, uint64_t time)
{
	const struct held_thing range = {.start = start, .size = size};
	void **tree = &holdings->trees[kind];
	struct held_thing *kept = NULL;
	size_t count = 0;

	for (struct held_thing **found; (found = tfind(&range, tree, by_place));) {
		struct held_thing *old = *found;
		bool splits = kind == HOLDING_MAPPING && old->time <= time;

		tdelete(old, tree, by_place);
		if (old->time > time)
			ARRAY_PUSH(kept, count, *old);
		if (splits && old->start < start)
			ARRAY_PUSH(kept, count,
				   (struct held_thing){old->start, start - old->start, old->time,
						       old->origin});
		if (splits && last_of(old) > last_of(&range))
			ARRAY_PUSH(kept, count,
				   (struct held_thing){last_of(&range) + 1,
						       last_of(old) - last_of(&range), old->time,
						       old->origin});
		free(old);
	}
	for (size_t i = 0; i < count; i++)
		insert(tree, kept[i]);
	free(kept);
}

void holdings_add(struct holdings *holdings, enum holding_kind kind, struct held_thing holding)
{
	holdings_release(holdings, kind, holding.start, holding.size, UINT64_MAX);
	insert(&holdings->trees[kind], holding);
}

const struct held_thing *holdings_find(const struct holdings *holdings, enum holding_kind kind,
				       uint64_t start)
{
	struct held_thing **found =
		tfind(&(struct held_thing){.start = start}, &holdings->trees[kind], by_place);

	return found ? *found : NULL;
}

struct holding_list {
	struct held_thing *items;
	size_t count;
};

static void list_node(const void *node, VISIT visit, void *context)
{
	struct holding_list *listing = context;

	if (visit == postorder || visit == leaf)
		ARRAY_PUSH(listing->items, listing->count,
			   **(const struct held_thing *const *)node);
}

struct held_thing *holdings_list(const struct holdings *holdings, enum holding_kind kind,
				 size_t *count)
{
	struct holding_list listing = {0};

	twalk_r(holdings->trees[kind], list_node, &listing);
	*count = listing.count;
	return listing.items;
}

void holdings_clear(struct holdings *holdings, enum holding_kind kind)
{
	tdestroy(holdings->trees[kind], free);
	holdings->trees[kind] = NULL;
}
