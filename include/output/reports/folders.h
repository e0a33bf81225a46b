/* Folds a list of paths into a few folders, each with a count. */
#pragma once

#include <stddef.h>

struct fold {
	size_t first; /* in the list */
	size_t count;
	size_t shared; /* the length of the folder that they are all in, with its last slash */
};

/* The order in which all that is in a folder comes together. */
int folders_compare(const char *a, const char *b);
/*
 * The paths are in that order. Gives as much detail as fits in so many rows, but each top folder
 * gets one. Returns how many folds there are in *folds, which is to be freed.
 */
size_t folders_fold(const char *const *paths, size_t count, size_t rows, struct fold **folds);
