/* Whole reads and writes that survive short counts and EINTR. Each sets errno on failure. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* close() that leaves errno as it was. */
void file_close(int fd);
/* As access(), but by the rights that an open would have, capabilities included. */
bool file_allows(const char *path, int mode);
/* Replaces the contents of out with the file's, NUL-terminated. */
bool file_read(struct text *out, const char *path_format, ...)
	__attribute__((format(printf, 2, 3)));
/* Waits for a non-blocking descriptor to take everything. ECANCELED if the wait was given up. */
bool file_write_all(int fd, const void *bytes, size_t size);
/* A name for a file that is not complete yet, which nobody can have taken first. To be freed. */
char *file_draft_name(void);
/*
 * Gives a file these contents in one step, or leaves it as it was. It keeps its mode and owner, and
 * a link to it stays a link. A device or a pipe is just written to.
 */
bool file_replace(const char *path, const void *bytes, size_t size);

/*
 * From now on, a write that has been stalled for a second fails when a signal interrupts it. A
 * signal handler may call this.
 */
void file_limit_waits(void);
/* The test of file_limit_waits(), for a wait of another kind that began at this time. Sets errno if
 * not. */
bool file_may_wait(uint64_t since);
/* Whether a new descriptor can be kept open, and still leave enough for passing needs. */
bool file_may_keep(int fd);
