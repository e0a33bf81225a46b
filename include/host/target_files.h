/*
 * The one way to open a file that the target names, owns or can replace: its program, libraries,
 * debug files and sources. Each function sets errno.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <sys/vfs.h>

#include "base/text.h"

/* No larger file is opened, and no more than the second is copied into memory. */
#define TARGET_FILE_MAX ((off_t)16 << 30)
#define TARGET_COPY_MAX ((off_t)2 << 30)

/*
 * Opens a regular file to read, and never waits. root is where the target's / lies, or "" if that
 * is ours; no link and no ".." leads out of it. flags is 0 or O_NOFOLLOW. ENOEXEC for a pipe, a
 * device or one of the kernel's own files.
 */
int target_file_open(const char *root, const char *path, int flags);
/* Replaces the contents of out with the file's, NUL-terminated. */
bool target_file_read(struct text *out, const char *root, const char *path);

struct target_look {
	struct statx status;
	struct statfs system;
	bool has_acl;
	char link[PATH_MAX]; /* where it leads, if it is a link */
};

/* Tells what a file of any kind is, without opening it or following a link at the path's end. */
bool target_file_look(const char *root, const char *path, struct target_look *look);
/* From now on, the part of a mapped file that has been cut off reads as zeros, and is no SIGBUS. */
void target_files_may_shrink(void);
