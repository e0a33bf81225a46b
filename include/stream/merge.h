/* Orders the records of all CPUs, and the notes, by time. */
#pragma once

#include <stdbool.h>

#include "wire/chunk.h"
#include "wire/record.h"

struct merge;

/* The consumer is called only from inside merge_feed(). */
struct merge *merge_create(struct record_sink consumer);
/*
 * Copies a page or a note in; a mark delivers all that is older. At equal times notes come first,
 * in the order fed, then the CPUs by number, so the order does not depend on where the marks are.
 * A damaged page yields its readable records. End with a mark at UINT64_MAX.
 */
void merge_feed(struct merge *merge, const struct chunk *chunk, const void *payload);
/*
 * For the consumer of a tracefs record: shows it what each ring of tracefs has next, its own ring
 * first, for as long as visit returns true. A RECORD_LOST stands for each gap.
 */
void merge_look_ahead(const struct merge *merge,
		      bool (*visit)(void *context, const struct record *record), void *context);
/*
 * For a consumer that must see further ahead: the record comes again at the next mark, and nothing
 * before that. False if the marks have reached until, and the record must be taken now.
 */
bool merge_put_back(struct merge *merge, uint64_t until);
/* Drops whatever has not been delivered. Accepts NULL. */
void merge_destroy(struct merge *merge);
