/* Whole reads and writes that survive short counts and EINTR. Each sets errno on failure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* Replaces the contents of out with the file's, NUL-terminated. */
bool file_read(struct text *out, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));
/* Waits for a non-blocking descriptor to take everything. ECANCELED if patience ran out. */
bool file_write_all(int fd, const void *bytes, size_t size);
/*
 * Gives a file these contents in one step, or leaves it as it was. It keeps its mode and owner, and
 * a link to it stays a link. A device or a pipe is just written to.
 */
bool file_replace(const char *path, const void *bytes, size_t size);

/* Decides whether to go on with a wait that has made no progress since this time. */
typedef bool file_patience(void *context, uint64_t since);

/* Has this thread ask patience whenever a signal interrupts a write. NULL waits for ever. */
void file_set_patience(file_patience *patience, void *context);
/* Asks it, for a wait of another kind. Sets errno if the answer is no. */
bool file_has_patience(uint64_t since);
/* Whether a new descriptor can be kept open, and still leave enough for passing needs. */
bool file_may_keep(int fd);
