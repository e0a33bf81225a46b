/* Which file a name leads to now. Looking opens nothing, and follows no link in the last place. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/* All zeros for no file. */
struct file_identity {
	uint64_t device, inode;
	uint64_t birth_ns; /* tells it from a later file with its number; 0 if that is not kept */
	uint32_t links;
	uint64_t modified_ns;
};

struct file_place {
	struct file_identity folder, file;
	const char *base; /* the last part of the name that was asked for */
};

/*
 * Looks up an absolute path below root, or AT_FDCWD for ours, and appends the real path of its
 * folder to real_folder unless that is NULL. Without may_wait, it returns false in place of asking
 * a disk or a file server.
 */
bool file_place_find(struct file_place *place, int root, const char *path, bool may_wait,
		     struct text *real_folder);

/* Whether the file that had this name at a time of CLOCK_REALTIME has lost it since. */
bool file_has_moved(int root, const char *path, uint64_t since);

static inline bool file_identity_is(const struct file_identity *a, const struct file_identity *b)
{
	return a->inode && a->inode == b->inode && a->device == b->device &&
	       a->birth_ns == b->birth_ns;
}
