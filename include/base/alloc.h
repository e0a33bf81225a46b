/* Allocation that cannot fail: out of memory ends the process, and the janitor cleans up. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory for count items. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
/* Resizes old, which may be NULL, to count items. The new part is not zeroed. */
void *xrealloc(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* A copy of size bytes, followed by a NUL. */
void *xmemdup(const void *bytes, size_t size) __attribute__((returns_nonnull));
/* A copy of the string, to free(). */
char *xstrdup(const char *string) __attribute__((returns_nonnull));
/* What printf() would write, in a string to free(). */
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Makes room for items[count] in an array that has only ever grown through this call. */
void *array_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends to an array that starts as NULL with a count of 0. */
#define ARRAY_PUSH(items, count, ...) \
	((items) = array_grow((items), (count), sizeof(__typeof__(*(items)))), \
	 (items)[(count)++] = (__VA_ARGS__))
