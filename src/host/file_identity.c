#include "host/file_identity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"

/* Linux 5.12 has it, and older headers lack it. */
#ifndef RESOLVE_CACHED
#define RESOLVE_CACHED 0x20
#endif

/* The times of files come from a clock that ticks at least 100 times a second. */
#define FILE_TIME_LAG_NS (20 * NS_PER_MS)
#define CLOCK_ERROR_NS (NS_PER_MS / 5)

static int hold(int folder, const char *name, int flags, bool may_wait)
{
	struct open_how how = {.flags = (uint64_t)flags | O_PATH | O_CLOEXEC,
			       .resolve =
				       RESOLVE_NO_MAGICLINKS | (may_wait ? 0 : RESOLVE_CACHED) |
				       (folder != AT_FDCWD && *name == '/' ? RESOLVE_IN_ROOT : 0)};

	return (int)syscall(SYS_openat2, folder, name, &how, sizeof(how));
}

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return (uint64_t)time.tv_sec * NS_PER_SEC + time.tv_nsec;
}

static struct file_identity identity_of(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
		  STATX_INO | STATX_NLINK | STATX_BTIME | STATX_MTIME, &status))
		return (struct file_identity){0};
	return (struct file_identity){
		makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
		status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0, status.stx_nlink,
		nanoseconds(status.stx_mtime)};
}

static void put_real_path(struct text *out, int fd)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	ssize_t size = readlink(link, text_reserve(out, PATH_MAX), PATH_MAX);

	out->len += size > 1 ? (size_t)size : 0;
}

bool file_place_find(struct file_place *place, int root, const char *path, bool may_wait,
		     struct text *real_folder)
{
	*place = (struct file_place){.base = strrchr(path, '/') + 1};
	char *folder_path = xmemdup(path, (size_t)(place->base - path));
	int folder = hold(root, folder_path, O_DIRECTORY, may_wait);
	int file = folder < 0
			   ? -1
			   : hold(folder, *place->base ? place->base : ".", O_NOFOLLOW, may_wait);
	bool is_known = may_wait || file >= 0 || (errno != EAGAIN && errno != EINVAL);

	free(folder_path);
	if (folder >= 0) {
		place->folder = identity_of(folder);
		if (real_folder)
			put_real_path(real_folder, folder);
		close(folder);
	}
	if (file >= 0) {
		place->file = identity_of(file);
		close(file);
	}
	return is_known;
}

/* The nearest folder on the way that the kernel has at hand. Linux 5.10 cannot say. */
static struct file_identity cached_folder(int root, const char *path)
{
	char *rest = xstrdup(path);
	struct file_place place = {0};

	for (char *slash; !place.folder.inode && (slash = strrchr(rest, '/')); *slash = '\0')
		file_place_find(&place, root, rest, false, NULL);
	free(rest);
	return place.folder;
}

/* A file server is asked only if it has just changed the folder, and so is not hanging. */
bool file_has_moved(int root, const char *path, uint64_t since)
{
	struct file_identity folder = cached_folder(root, path);
	struct file_place place;

	if (folder.inode && folder.modified_ns + FILE_TIME_LAG_NS < since)
		return false;
	file_place_find(&place, root, path, true, NULL);
	return !place.file.inode || place.file.birth_ns > since + CLOCK_ERROR_NS;
}
