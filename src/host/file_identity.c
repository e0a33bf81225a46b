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

static int hold(int folder, const char *name, int flags, bool may_wait)
{
	struct open_how how = {.flags = (uint64_t)flags | O_PATH | O_CLOEXEC,
			       .resolve =
				       RESOLVE_NO_MAGICLINKS | (may_wait ? 0 : RESOLVE_CACHED) |
				       (folder != AT_FDCWD && *name == '/' ? RESOLVE_IN_ROOT : 0)};

	return (int)syscall(SYS_openat2, folder, name, &how, sizeof(how));
}

static struct file_identity identity_of(int fd)
{
	struct statx status;

	if (statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_NLINK | STATX_BTIME,
		  &status))
		return (struct file_identity){0};
	uint64_t birth = (uint64_t)status.stx_btime.tv_sec * NS_PER_SEC + status.stx_btime.tv_nsec;

	return (struct file_identity){makedev(status.stx_dev_major, status.stx_dev_minor),
				      status.stx_ino, status.stx_mask & STATX_BTIME ? birth : 0,
				      status.stx_nlink};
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
