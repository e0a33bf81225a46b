/* What one process has made and not yet released: descriptors, mappings and heap blocks. */
#pragma once

#include <stdbool.h>

#include "base/map.h"

enum holding_kind {
	HOLDING_DESCRIPTOR,
	HOLDING_MAPPING,
	HOLDING_BLOCK,
	HOLDING_KINDS,
};

struct held_thing {
	uint64_t start; /* the address, or the descriptor's number */
	uint64_t size;
	uint64_t time;
	void *origin; /* the caller's own */
};

/* Starts as all zeros. */
struct holdings {
	void *trees[HOLDING_KINDS];
};

/* Replaces whatever lay at the same place. */
void holdings_add(struct holdings *holdings, enum holding_kind kind, struct held_thing holding);
/*
 * Releases what lies in a range, and may split a mapping. What was made after the time stays:
 * another thread can be given the same place before the call that released it returns.
 */
void holdings_release(struct holdings *holdings, enum holding_kind kind, uint64_t start,
		      uint64_t size, uint64_t time);
/* One that covers this place, or NULL. */
const struct held_thing *holdings_find(const struct holdings *holdings, enum holding_kind kind,
				       uint64_t start);
/* Returns a copy of all of a kind, to be freed. */
struct held_thing *holdings_list(const struct holdings *holdings, enum holding_kind kind,
				 size_t *count);
void holdings_clear(struct holdings *holdings, enum holding_kind kind);
