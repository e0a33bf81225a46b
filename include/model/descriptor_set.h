/* A set of descriptor numbers, as --trace-fds, --read and --write take. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Starts as all zeros, which is the empty set. */
struct descriptor_set {
	int *items;
	size_t count;
	bool inverted; /* it holds all but the items */
};

/* Numbers parted by commas, all or none, after any "!". Replaces the set. */
bool descriptor_set_parse(struct descriptor_set *set, const char *list, struct error *error);
/* No set holds a negative number. */
bool descriptor_set_has(const struct descriptor_set *set, int fd);
void descriptor_set_free(struct descriptor_set *set);

static inline bool descriptor_set_is_empty(const struct descriptor_set *set)
{
	return !set->count && !set->inverted;
}
