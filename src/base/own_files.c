#include "base/own_files.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/caller.h"
#include "base/file.h"

static bool is_trusted(uid_t owner)
{
	return !owner || owner == geteuid();
}

bool own_file_is(const struct stat *status)
{
	uid_t uid;
	gid_t gid;

	return S_ISREG(status->st_mode) && status->st_nlink == 1 &&
	       (status->st_uid == geteuid() || (caller_find(&uid, &gid) && status->st_uid == uid));
}

static int give_up(int fd, int code)
{
	close(fd);
	errno = code;
	return -1;
}

static bool can_write(uid_t user, const struct stat *folder)
{
	return folder->st_uid == user || folder->st_mode & S_IWOTH;
}

/* Goes from a folder, which it closes, into one of its entries. */
static int descend(int folder, const char *name)
{
	int next = openat(folder, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	struct stat link;
	struct stat end;

	if (next < 0 && !fstatat(folder, name, &link, AT_SYMLINK_NOFOLLOW)) {
		next = openat(folder, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
		if (next >= 0 && !is_trusted(link.st_uid) &&
		    (fstat(next, &end) || !can_write(link.st_uid, &end)))
			next = give_up(next, EACCES);
	}
	file_close(folder);
	return next;
}

int own_folder_open(const char *path, const char **name)
{
	int folder = open(*path == '/' ? "/" : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);

	for (const char *slash; folder >= 0 && (slash = strchr(path, '/')); path = slash + 1) {
		char *part = xmemdup(path, (size_t)(slash - path));

		folder = *part ? descend(folder, part) : folder;
		free(part);
	}
	*name = path;
	return folder;
}

/* It is looked at first, as merely opening a device or a pipe has effects. */
static int open_again(int folder, const char *name, int flags)
{
	struct stat status;

	if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) || !own_file_is(&status)) {
		errno = EEXIST;
		return -1;
	}
	int fd = openat(folder, name, flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

	return fd < 0 || (!fstat(fd, &status) && own_file_is(&status)) ? fd : give_up(fd, EEXIST);
}

int own_file_open(const char *path, int flags, mode_t mode)
{
	const char *name;
	int folder = own_folder_open(path, &name);

	if (folder < 0)
		return -1;
	int fd = caller_give(openat(folder, name, flags | O_CREAT | O_EXCL | O_CLOEXEC, mode));

	if (fd < 0 && errno == EEXIST)
		fd = open_again(folder, name, flags);
	file_close(folder);
	return fd;
}

/* Each level is made only inside one that has been found to be ours. */
static bool make_levels(char *path)
{
	struct stat link;
	struct stat folder;
	bool ours = *path == '/';

	for (char *end = path; ours && *end;) {
		end = strchrnul(end + 1, '/');
		char cut = *end;

		*end = '\0';
		mkdir(path, S_IRWXU);
		ours = !lstat(path, &link) && is_trusted(link.st_uid) && !stat(path, &folder) &&
		       is_trusted(folder.st_uid) && S_ISDIR(folder.st_mode);
		*end = cut;
	}
	return ours;
}

/* Takes over the path. */
static char *made_or_null(char *path)
{
	if (make_levels(path))
		return path;
	free(path);
	return NULL;
}

/* Under sudo -E, the environment names the folders of the user who called sudo. */
char *own_folder_make(const char *variable, const char *in_home, const char *name)
{
	const char *given = getenv(variable);
	const char *home = getenv("HOME");
	char *path = given && *given ? made_or_null(xasprintf("%s/%s", given, name)) : NULL;

	if (!path && home && *home)
		path = made_or_null(xasprintf("%s/%s/%s", home, in_home, name));
	const struct passwd *user = path ? NULL : getpwuid(geteuid());

	return user ? made_or_null(xasprintf("%s/%s/%s", user->pw_dir, in_home, name)) : path;
}
