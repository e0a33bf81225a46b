#include "model/descriptor_set.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/units.h"

static bool add_numbers(struct descriptor_set *set, const char *list, struct error *error)
{
	char *copy = xstrdup(list);
	bool ok = true;
	char *rest;

	for (char *word = strtok_r(copy, ",", &rest); ok && word;
	     word = strtok_r(NULL, ",", &rest)) {
		uint64_t fd;

		ok = parse_number(word, 0, INT_MAX, &fd, error);
		if (ok)
			ARRAY_PUSH(set->items, set->count, (int)fd);
	}
	free(copy);
	return ok && (set->count || fail(error, "the list is empty; give numbers, all or none"));
}

bool descriptor_set_parse(struct descriptor_set *set, const char *list, struct error *error)
{
	size_t nots = strspn(list, "!");
	bool all = !strcmp(list + nots, "all");

	descriptor_set_free(set);
	set->inverted = nots % 2 != all;
	return all || !strcmp(list + nots, "none") || add_numbers(set, list + nots, error);
}

bool descriptor_set_has(const struct descriptor_set *set, int fd)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->items[i] == fd)
			return !set->inverted;
	return fd >= 0 && set->inverted;
}

void descriptor_set_free(struct descriptor_set *set)
{
	free(set->items);
	*set = (struct descriptor_set){0};
}
