/* Whole reads and writes that survive short counts and EINTR. Each sets errno on failure. */
#pragma once

#include <stdbool.h>

#include "base/text.h"

/* Replaces the contents of out with the file's, NUL-terminated. */
bool file_read(struct text *out, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));
/* Waits for a non-blocking descriptor to take everything. */
bool file_write_all(int fd, const void *bytes, size_t size);
