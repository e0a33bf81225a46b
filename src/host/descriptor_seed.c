#include "host/descriptor_seed.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/socket_names.h"

#define DELETED " (deleted)"
#define SOCKET "socket:["

struct seed {
	struct note_descriptor note;
	char *link; /* in /proc */
	char *name;
	uint64_t socket; /* its inode, or 0 */
	long pid;	 /* of a pidfd, if above 0 */
};

/* The number on a line of the descriptor's fdinfo, or -1. */
static long info_number(pid_t tid, int fd, const char *label, int base)
{
	struct text info = {0};
	const char *line = file_read(&info, "/proc/%d/fdinfo/%d", tid, fd)
				   ? strstr(text_string(&info), label)
				   : NULL;
	long number = line ? strtol(line + strlen(label), NULL, base) : -1;

	text_free(&info);
	return number;
}

/* Without a round trip to a file server, which may be the very thing that hangs. */
static bool cached_status(const char *link, struct statx *status)
{
	return !statx(AT_FDCWD, link, AT_STATX_DONT_SYNC, STATX_TYPE | STATX_NLINK, status);
}

static bool read_seed(struct seed *seed, pid_t tid, int fd)
{
	char name[PATH_MAX + sizeof(DELETED)];
	struct statx status;

	seed->note.fd = fd;
	seed->link = fd == AT_FDCWD ? xasprintf("/proc/%d/cwd", tid)
				    : xasprintf("/proc/%d/fd/%d", tid, fd);
	ssize_t size = readlink(seed->link, name, sizeof(name));
	ssize_t stem = size - (ssize_t)strlen(DELETED);

	if (size <= 0 || size == sizeof(name)) {
		free(seed->link);
		return false;
	}
	if (stem > 0 && !memcmp(name + stem, DELETED, strlen(DELETED)) &&
	    cached_status(seed->link, &status) && !status.stx_nlink) {
		seed->note.flags |= DESCRIPTOR_DELETED;
		size = stem;
	}
	/* In doubt, the name is forgotten at an exec. */
	if (fd != AT_FDCWD && info_number(tid, fd, "flags:", 8) & O_CLOEXEC)
		seed->note.flags |= DESCRIPTOR_CLOSE_ON_EXEC;
	seed->name = xmemdup(name, (size_t)size);
	if (!strncmp(seed->name, SOCKET, strlen(SOCKET)))
		seed->socket = strtoull(seed->name + strlen(SOCKET), NULL, 10);
	if (!strcmp(seed->name, PIDFD_NAME))
		seed->pid = info_number(tid, fd, "\nPid:", 10);
	return true;
}

static void put_detail(struct text *out, const struct seed *seed, const struct map *sockets)
{
	const struct text *addresses = seed->socket ? map_get(sockets, seed->socket) : NULL;
	char protocol[32] = {0};
	struct statx status;

	if (seed->pid > 0)
		text_printf(out, "pid:%ld", seed->pid);
	else if (addresses && addresses->len)
		text_add(out, addresses->data, addresses->len);
	else if (seed->socket &&
		 getxattr(seed->link, "system.sockprotoname", protocol, sizeof(protocol) - 1) > 0)
		text_printf(out, "%s:%s", protocol, strchr(seed->name, '['));
	else if (seed->name[0] == '/' && cached_status(seed->link, &status) &&
		 (S_ISCHR(status.stx_mode) || S_ISBLK(status.stx_mode)))
		text_printf(out, "%s %u:%u", S_ISCHR(status.stx_mode) ? "char" : "block",
			    status.stx_rdev_major, status.stx_rdev_minor);
}

static void post(const struct notes *notes, const struct seed *seed, const struct map *sockets)
{
	struct text payload = {0};

	text_add(&payload, &seed->note, sizeof(seed->note));
	text_add(&payload, seed->name, strlen(seed->name) + 1);
	put_detail(&payload, seed, sockets);
	text_char(&payload, '\0');
	notes_post(notes, NOTE_DESCRIPTOR, payload.data, payload.len);
	text_free(&payload);
}

static size_t read_seeds(struct seed **seeds, pid_t tid, int32_t kernel_tid)
{
	char *path = xasprintf("/proc/%d/fd", tid);
	DIR *directory = opendir(path);
	struct seed seed = {.note.kernel_tid = kernel_tid};
	size_t count = 0;

	free(path);
	if (!directory)
		return 0;
	if (read_seed(&seed, tid, AT_FDCWD))
		ARRAY_PUSH(*seeds, count, seed);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		seed = (struct seed){.note.kernel_tid = kernel_tid};
		if (entry->d_name[0] != '.' &&
		    read_seed(&seed, tid, (int)strtol(entry->d_name, NULL, 10)))
			ARRAY_PUSH(*seeds, count, seed);
	}
	closedir(directory);
	return count;
}

static void free_text(void *text)
{
	text_free(text);
	free(text);
}

void descriptor_seed(const struct notes *notes, pid_t tid, int32_t kernel_tid)
{
	struct seed *seeds = NULL;
	size_t count = read_seeds(&seeds, tid, kernel_tid);
	struct map sockets = {0};

	for (size_t i = 0; i < count; i++)
		if (seeds[i].socket && !map_get(&sockets, seeds[i].socket))
			map_put(&sockets, seeds[i].socket, xcalloc(1, sizeof(struct text)));
	socket_names_find(&sockets, tid);
	for (size_t i = 0; i < count; i++) {
		post(notes, &seeds[i], &sockets);
		free(seeds[i].link);
		free(seeds[i].name);
	}
	map_free(&sockets, free_text);
	free(seeds);
}
