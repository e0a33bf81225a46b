#include "host/still_memory.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "host/maps.h"
#include "host/proc.h"

#define PAGE_MIN 4096
#define PAGEMAP_PRESENT (UINT64_C(1) << 63)
#define PAGEMAP_FILE_OR_SHARED (UINT64_C(1) << 61)

/* A process's CPU time counts the threads that have gone too, and both stand still meanwhile. */
static bool has_run_alone(pid_t pid)
{
	struct text own = {0};
	struct timespec all;
	clockid_t clock;
	bool alone = file_read(&own, "/proc/%d/schedstat", pid) &&
		     !clock_getcpuclockid(pid, &clock) && !clock_gettime(clock, &all) &&
		     strtoull(text_string(&own), NULL, 10) ==
			     (uint64_t)all.tv_sec * NS_PER_SEC + (uint64_t)all.tv_nsec;

	text_free(&own);
	return alone;
}

static bool share_memory(pid_t first, pid_t second)
{
	return !syscall(SYS_kcmp, first, second, KCMP_VM, 0, 0);
}

/* As after vfork, or a clone with CLONE_VM. */
static bool shares_with_relative(const struct note_thread *thread)
{
	struct text children = {0};
	bool shares = share_memory(thread->tid, thread->parent_pid);
	char *rest = file_read(&children, "/proc/%d/task/%d/children", thread->tid, thread->tid)
			     ? text_string(&children)
			     : NULL;

	for (pid_t child; !shares && rest && (child = (pid_t)strtol(rest, &rest, 10));)
		shares = share_memory(thread->tid, child);
	text_free(&children);
	return shares;
}

struct still_memory still_memory_of(pid_t tid)
{
	struct note_thread thread;

	return (struct still_memory){.tid = tid,
				     .alone = proc_describe(tid, &thread) && thread.pid == tid &&
					      has_run_alone(tid) && !shares_with_relative(&thread)};
}

static uint64_t page_entry(pid_t tid, uint64_t address)
{
	uint64_t page = address / (uint64_t)sysconf(_SC_PAGESIZE);
	uint64_t entry = 0;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/pagemap", tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	if (pread(fd, &entry, sizeof(entry), (off_t)(page * sizeof(entry))) != sizeof(entry))
		entry = 0;
	close(fd);
	return entry;
}

bool still_memory_is_unsure(const struct still_memory *memory, uint64_t address)
{
	return !memory->alone && memory->frame && address - memory->frame < PAGE_MIN;
}

/* Reading an absent page would fault it in, and hang if that is what the target hangs on. */
static bool is_still(const struct still_memory *memory, uint64_t address)
{
	uint64_t entry = page_entry(memory->tid, address);

	if (!(entry & PAGEMAP_PRESENT))
		return false;
	/* In a private mapping, a page is still the file's only if nobody has written to it. */
	if (entry & PAGEMAP_FILE_OR_SHARED)
		return maps_is_private(memory->tid, address);
	return memory->alone || still_memory_is_unsure(memory, address);
}

/* In two parts, because a read gives only the parts that it could copy whole. */
size_t still_memory_read(const struct still_memory *memory, uint64_t address, void *out,
			 size_t size)
{
	size_t first = MIN(size, PAGE_MIN - address % PAGE_MIN);

	if (!is_still(memory, address))
		return 0;
	if (size > first && !is_still(memory, address + first))
		size = first;
	struct iovec here = {out, size};
	/* NOLINTBEGIN(performance-no-int-to-ptr): these are the target's addresses. */
	struct iovec there[] = {{(void *)address, first},
				{(void *)(address + first), size - first}};
	/* NOLINTEND(performance-no-int-to-ptr) */
	ssize_t got = process_vm_readv(memory->tid, &here, 1, there, size > first ? 2 : 1, 0);

	return got > 0 ? (size_t)got : 0;
}

bool still_memory_read_stack(pid_t tid, uint64_t address, void *out, size_t size)
{
	struct iovec here = {out, size};
	struct iovec there = {(void *)address, size}; /* NOLINT(performance-no-int-to-ptr) */

	return (page_entry(tid, address) & (PAGEMAP_PRESENT | PAGEMAP_FILE_OR_SHARED)) ==
		       PAGEMAP_PRESENT &&
	       process_vm_readv(tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

size_t still_memory_read_present(pid_t tid, uint64_t address, void *out, size_t size)
{
	size_t present = 0;

	while (present < size && page_entry(tid, address + present) & PAGEMAP_PRESENT)
		present += PAGE_MIN - (address + present) % PAGE_MIN;
	struct iovec here = {out, MIN(present, size)};
	struct iovec there = {(void *)address,
			      here.iov_len}; /* NOLINT(performance-no-int-to-ptr) */
	ssize_t got = process_vm_readv(tid, &here, 1, &there, 1, 0);

	return got > 0 ? (size_t)got : 0;
}
