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
#include "base/units.h"
#include "host/file_identity.h"

#define DELETED " (deleted)"
#define SOCKET "socket:["

struct seed {
	struct note_descriptor note;
	pid_t tid;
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

static bool read_name(struct seed *seed, pid_t tid, int fd)
{
	char name[PATH_MAX + sizeof(DELETED)];
	struct statx status;

	seed->tid = tid;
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
	seed->name = xmemdup(name, (size_t)size);
	return true;
}

static bool read_seed(struct seed *seed, pid_t tid, int fd)
{
	if (!read_name(seed, tid, fd))
		return false;
	/* In doubt, the name is forgotten at an exec. */
	if (fd != AT_FDCWD && info_number(tid, fd, "flags:", 8) & O_CLOEXEC)
		seed->note.flags |= DESCRIPTOR_CLOSE_ON_EXEC;
	if (!strncmp(seed->name, SOCKET, strlen(SOCKET)))
		seed->socket = strtoull(seed->name + strlen(SOCKET), NULL, 10);
	if (!strcmp(seed->name, PIDFD_NAME))
		seed->pid = info_number(tid, fd, "\nPid:", 10);
	return true;
}

static void put_detail(struct text *out, const struct seed *seed, struct socket_names *sockets)
{
	char protocol[32] = {0};
	struct statx status;

	if (seed->socket && socket_names_put(sockets, seed->tid, seed->socket, out))
		return;
	if (seed->pid > 0)
		text_printf(out, "pid:%ld", seed->pid);
	else if (seed->socket &&
		 getxattr(seed->link, "system.sockprotoname", protocol, sizeof(protocol) - 1) > 0)
		text_printf(out, "%s:%s", protocol, strchr(seed->name, '['));
	else if (seed->name[0] == '/' && cached_status(seed->link, &status) &&
		 (S_ISCHR(status.stx_mode) || S_ISBLK(status.stx_mode)))
		text_printf(out, "%s %u:%u", S_ISCHR(status.stx_mode) ? "char" : "block",
			    status.stx_rdev_major, status.stx_rdev_minor);
}

static void post(const struct notes *notes, const struct seed *seed, struct socket_names *sockets)
{
	struct text payload = {0};
	struct note_descriptor note = seed->note;
	struct text detail = {0};

	put_detail(&detail, seed, sockets);
	if (seed->socket && socket_names_is_accepted(sockets, seed->socket))
		note.flags |= DESCRIPTOR_ACCEPTED;
	text_add(&payload, &note, sizeof(note));
	text_add(&payload, seed->name, strlen(seed->name) + 1);
	text_add(&payload, detail.data, detail.len);
	text_free(&detail);
	text_char(&payload, '\0');
	notes_post(notes, NOTE_DESCRIPTOR, payload.data, payload.len);
	text_free(&payload);
}

static void seed_one(const struct notes *notes, pid_t tid, struct note_descriptor note,
		     struct socket_names *sockets)
{
	struct seed seed = {.note = note};

	if (!read_seed(&seed, tid, note.fd))
		return;
	post(notes, &seed, sockets);
	free(seed.link);
	free(seed.name);
}

void descriptor_seed(const struct notes *notes, pid_t tid, int32_t kernel_tid,
		     struct socket_names *sockets)
{
	char *path = xasprintf("/proc/%d/fd", tid);
	DIR *directory = opendir(path);

	free(path);
	if (!directory)
		return;
	seed_one(notes, tid, (struct note_descriptor){kernel_tid, .fd = AT_FDCWD}, sockets);
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.')
			seed_one(notes, tid,
				 (struct note_descriptor){
					 kernel_tid, .fd = (int)strtol(entry->d_name, NULL, 10)},
				 sockets);
	closedir(directory);
}

void descriptor_check_name(const struct notes *notes, pid_t tid, struct note_renamed question,
			   const char *name)
{
	struct seed seed = {0};
	struct text payload = {0};

	if (!read_name(&seed, tid, question.descriptor.fd))
		return;
	question.descriptor.flags = seed.note.flags;
	if (seed.name[0] == '/' && (seed.note.flags || strcmp(seed.name, name) != 0)) {
		text_add(&payload, &question, sizeof(question));
		text_printf(&payload, "%s%c%s%c", name, 0, seed.name, 0);
		notes_post(notes, NOTE_RENAMED, payload.data, payload.len);
	}
	text_free(&payload);
	free(seed.link);
	free(seed.name);
}

/* The descriptor may have been closed by now, or its process have ended. */
enum name_fate descriptor_name_fate(pid_t tid, int fd, const char *name, uint64_t since)
{
	struct seed seed = {0};

	if (read_name(&seed, tid, fd)) {
		bool is_same = !strcmp(seed.name, name);

		free(seed.link);
		free(seed.name);
		if (is_same)
			return seed.note.flags & DESCRIPTOR_DELETED ? NAME_LOST : NAME_HELD;
	}
	/* These look different to each process. */
	if (!strncmp(name, "/proc/", strlen("/proc/")) || !strncmp(name, "/dev/", strlen("/dev/")))
		return NAME_UNUSED;
	char *path = xasprintf("/proc/%d/root", tid);
	int root = open(path, O_PATH | O_CLOEXEC);
	bool lost = file_has_moved(root < 0 ? AT_FDCWD : root, name,
				   since + (uint64_t)wall_offset_ns());

	if (root >= 0)
		close(root);
	free(path);
	return lost ? NAME_LOST : NAME_UNUSED;
}
