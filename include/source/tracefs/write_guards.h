/*
 * A breakpoint belongs to an offset in a file, so new contents would get it in the middle of an
 * instruction. A lease on each probed file makes a writer wait until the probes are out.
 */
#pragma once

#include "symbols/image.h"

/* Starts as all zeros. */
struct write_guards {
	struct write_guard *items;
	size_t count;
};

/* Adds a user of the file. A file that the kernel gives no lease on is left unguarded. */
void write_guards_add(struct write_guards *guards, const struct image *file);
/* With its last user gone, a writer may go on. */
void write_guards_remove(struct write_guards *guards, const struct image *file);
/* Whether somebody waits to write to it, or has done so. */
bool write_guards_is_wanted(const struct write_guards *guards, const struct image *file);
void write_guards_free(struct write_guards *guards);

/* Whether the file is open for writing. */
bool file_has_writer(const struct image *file);
