#include "host/maps.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/proc.h"
#include "host/target_files.h"

#define DELETED " (deleted)"
#define VDSO_SIZE_MAX (1 << 20)

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static bool parse_line(char *at, struct maps_entry *entry)
{
	entry->start = strtoull(at, &at, 16);
	if (*at != '-')
		return false;
	entry->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, 6) < 6)
		return false;
	entry->executable = at[3] == 'x';
	entry->shared = at[4] == 's';
	entry->offset = strtoull(at + 6, &at, 16);
	if (!*at || !(at = strchr(at + 1, ' ')))
		return false;
	entry->inode = strtoull(at, &at, 10);
	at += strspn(at, " ");
	size_t len = strlen(at);

	if (len > strlen(DELETED) && !strcmp(at + len - strlen(DELETED), DELETED))
		at[len - strlen(DELETED)] = '\0';
	entry->path = at;
	return true;
}

static bool visit_maps(pid_t pid, bool only_code,
		       bool (*visit)(void *context, const struct maps_entry *entry), void *context)
{
	struct text text = {0};
	struct maps_entry entry;
	bool found = false;
	char *rest = file_read(&text, "/proc/%d/maps", proc_living_thread(pid)) ? text.data : NULL;

	for (char *line; !found && (line = strsep(&rest, "\n"));)
		found = parse_line(line, &entry) && (entry.executable || !only_code) &&
			visit(context, &entry);
	text_free(&text);
	return found;
}

bool maps_find(pid_t pid, bool (*visit)(void *context, const struct maps_entry *entry),
	       void *context)
{
	return visit_maps(pid, true, visit, context);
}

static bool holds_privately(void *context, const struct maps_entry *entry)
{
	uint64_t address = *(uint64_t *)context;

	return entry->start <= address && address < entry->end && !entry->shared;
}

bool maps_is_private(pid_t pid, uint64_t address)
{
	return visit_maps(pid, false, holds_privately, &address);
}

/* A byte of a shared file. */
struct shared_place {
	uint64_t address;
	uint64_t inode;
	uint64_t offset;
};

static bool locate_shared(void *context, const struct maps_entry *entry)
{
	struct shared_place *place = context;

	place->inode = entry->inode;
	place->offset = place->address - entry->start + entry->offset;
	return entry->shared && entry->start <= place->address && place->address < entry->end;
}

static bool holds_shared(void *context, const struct maps_entry *entry)
{
	const struct shared_place *place = context;

	return entry->shared && entry->inode == place->inode &&
	       place->offset - entry->offset < entry->end - entry->start;
}

bool maps_share(pid_t pid, uint64_t address, pid_t other)
{
	struct shared_place place = {.address = address};

	return visit_maps(pid, false, locate_shared, &place) &&
	       visit_maps(other, false, holds_shared, &place);
}

/* The path may name another file by now. */
static int open_inode(const char *root, const char *path, uint64_t inode)
{
	int fd = target_file_open(root, path, 0);
	struct stat status;

	if (fd < 0 || (!fstat(fd, &status) && status.st_ino == inode))
		return fd;
	close(fd);
	return -1;
}

int maps_open(pid_t pid, const struct maps_entry *entry)
{
	char path[80];

	pid = proc_living_thread(pid);
	snprintf(path, sizeof(path), "/proc/%d/root", pid);
	int fd = open_inode(path, entry->path, entry->inode);

	if (fd < 0)
		fd = open_inode("", entry->path, entry->inode);
	snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, entry->start,
		 entry->end);
	return fd >= 0 ? fd : open_inode("", path, entry->inode);
}

int maps_open_under(const char *root, const struct maps_entry *entry)
{
	return open_inode(root, entry->path, entry->inode);
}

struct below_search {
	uint64_t address;
	struct maps_entry *found;
};

static bool keep_file_below(void *context, const struct maps_entry *entry)
{
	const struct below_search *search = context;

	if (entry->start > search->address)
		return true;
	if (entry->inode && !entry->offset && entry->end <= search->address) {
		free((char *)search->found->path);
		*search->found = *entry;
		search->found->path = xstrdup(entry->path);
	}
	return false;
}

bool maps_file_below(pid_t pid, uint64_t address, struct maps_entry *found)
{
	*found = (struct maps_entry){0};
	visit_maps(pid, false, keep_file_below, &(struct below_search){address, found});
	return found->path;
}

/* Ours is that of every 64-bit process, even one that has gone. */
int maps_copy_vdso(pid_t pid, const struct maps_entry *entry)
{
	bool native = entry->start > UINT32_MAX;
	size_t size = MIN(entry->end - entry->start, VDSO_SIZE_MAX);
	struct iovec here = {xcalloc(1, size), size};
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be the target's address. */
	struct iovec there = {(void *)(native ? getauxval(AT_SYSINFO_EHDR) : entry->start), size};
	ssize_t got = process_vm_readv(native ? getpid() : proc_living_thread(pid), &here, 1,
				       &there, 1, 0);
	int fd = got > 0 ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd >= 0 && write(fd, here.iov_base, (size_t)got) != got) {
		close(fd);
		fd = -1;
	}
	free(here.iov_base);
	return fd;
}
