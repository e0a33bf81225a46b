/* Whole reads and writes that survive short counts and EINTR. Each sets errno on failure. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Replaces the contents of out with the file's, NUL-terminated. */
bool file_read(struct text *out, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));
/* Waits for a non-blocking descriptor to take everything. */
bool file_write_all(int fd, const void *bytes, size_t size);
/*
 * Gives a file these contents in one step, or leaves it as it was. It keeps its mode and owner, and
 * a link to it stays a link. A device or a pipe is just written to.
 */
bool file_replace(const char *path, const void *bytes, size_t size);
