#include "output/reports/folders.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

static int rank(char c)
{
	return c == '/' ? 1 : c ? (unsigned char)c + 1 : 0;
}

int folders_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return rank(*a) - rank(*b);
}

/* A folder that is itself in the list counts as lying in itself. */
static struct fold fold_of(const char *const *paths, size_t first, size_t count)
{
	const char *a = paths[first];
	const char *b = paths[first + count - 1];
	size_t shared = 0;

	for (size_t i = 0; b[i] && (a[i] == b[i] || (!a[i] && b[i] == '/')); i++) {
		shared = b[i] == '/' ? i + 1 : shared;
		if (!a[i])
			break;
	}
	return (struct fold){first, count, shared};
}

/* How many paths from the one at first on lie in the same entry of the fold's folder. */
static size_t part_size(const char *const *paths, const struct fold *fold, size_t first)
{
	const char *path = paths[first];
	size_t end = first + 1;

	if (strlen(path) <= fold->shared)
		return 1;
	size_t size = fold->shared + strcspn(path + fold->shared, "/");

	while (end < fold->first + fold->count && !strncmp(paths[end], path, size) &&
	       paths[end][size] == '/')
		end++;
	return end - first;
}

static size_t count_parts(const char *const *paths, const struct fold *fold)
{
	size_t parts = 0;

	for (size_t at = fold->first; at < fold->first + fold->count; parts++)
		at += part_size(paths, fold, at);
	return parts;
}

/* Takes the fold out of the list, and adds its parts. */
static void unfold(const char *const *paths, struct fold *folds, size_t *count, size_t index)
{
	struct fold fold = folds[index];

	folds[index] = folds[--*count];
	for (size_t at = fold.first; at < fold.first + fold.count; at += folds[(*count)++].count)
		folds[*count] = fold_of(paths, at, part_size(paths, &fold, at));
}

static int by_place(const void *left, const void *right)
{
	const struct fold *a = left;
	const struct fold *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

size_t folders_fold(const char *const *paths, size_t count, size_t rows, struct fold **folds)
{
	struct fold *list = *folds = xcalloc(count + 1, sizeof(*list));
	size_t made = 0;

	if (count)
		list[made++] = fold_of(paths, 0, count);
	for (;;) {
		size_t best = made;

		for (size_t i = 0; i < made; i++)
			if (list[i].count > 1 &&
			    (best == made || list[i].count > list[best].count) &&
			    (list[i].shared <= 1 ||
			     made - 1 + count_parts(paths, &list[i]) <= rows))
				best = i;
		if (best == made)
			break;
		unfold(paths, list, &made, best);
	}
	qsort(list, made, sizeof(*list), by_place);
	return made;
}
