#include "base/caller.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/units.h"

static bool read_id(const char *variable, uint32_t *id)
{
	const char *value = getenv(variable);
	uint64_t number;

	if (!value || !parse_number(value, 0, UINT32_MAX - 1, &number, &(struct error){0}))
		return false;
	*id = (uint32_t)number;
	return true;
}

bool caller_find(uid_t *uid, gid_t *gid)
{
	return !geteuid() && read_id("SUDO_UID", uid) && read_id("SUDO_GID", gid);
}

/* Some file systems have no owners, and the file is of use all the same. */
int caller_give(int fd)
{
	uid_t uid;
	gid_t gid;

	if (fd >= 0 && caller_find(&uid, &gid))
		(void)!fchown(fd, uid, gid);
	return fd;
}

int caller_open(const char *path, int flags, mode_t mode)
{
	int fd = open(path, flags | O_CREAT | O_EXCL, mode);

	return fd < 0 && errno == EEXIST ? open(path, flags | O_CREAT, mode) : caller_give(fd);
}
