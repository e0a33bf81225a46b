#include "host/mapping_seed.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/alloc.h"
#include "wire/probe_notes.h"

#define VERSION_SIZE 64

struct recipient {
	const struct notes *notes;
	pid_t pid;
};

/* The reader calls this, so it takes only what the kernel has at hand, and never waits. */
static bool read_version(const char *root, const struct maps_entry *entry, char *version)
{
	struct open_how how = {O_PATH | O_CLOEXEC, .resolve = RESOLVE_CACHED};
	int folder = open(root, O_PATH | O_CLOEXEC);
	int fd = (int)syscall(SYS_openat2, folder, entry->path + 1, &how, sizeof(how));
	struct statx status;

	/* Before Linux 5.12. */
	if (fd < 0 && errno == EINVAL)
		fd = openat(folder, entry->path + 1, O_PATH | O_CLOEXEC);
	bool ok = !statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS, &status) &&
		  status.stx_ino == entry->inode;

	if (ok)
		snprintf(version, VERSION_SIZE, "%llx.%x", status.stx_mtime.tv_sec,
			 status.stx_mtime.tv_nsec);
	if (fd >= 0)
		close(fd);
	if (folder >= 0)
		close(folder);
	return ok;
}

void mapping_post(const struct notes *notes, pid_t pid, const struct maps_entry *entry,
		  uint64_t time)
{
	const uint64_t numbers[] = {(uint32_t)pid, entry->start, entry->end,
				    entry->inode ? entry->offset : 0, entry->inode};
	char version[VERSION_SIZE] = "";
	char root[32];

	snprintf(root, sizeof(root), "/proc/%d/root", pid);
	if (entry->inode && *entry->path == '/' && !read_version("/", entry, version))
		read_version(root, entry, version);
	probe_note_post(notes, PROBE_NOTE_MAPPING, time, numbers, COUNT_OF(numbers),
			(const char *[]){entry->path, version}, 2);
}

static bool post_present(void *context, const struct maps_entry *entry)
{
	const struct recipient *recipient = context;

	mapping_post(recipient->notes, recipient->pid, entry, 0);
	return false;
}

void mapping_seed(const struct notes *notes, pid_t pid)
{
	maps_find(pid, post_present, &(struct recipient){notes, pid});
}
