#include "host/pid_namespaces.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/proc.h"
#include "wire/capture.h"

static int open_namespace(pid_t tid)
{
	char *path = tid ? xasprintf("/proc/%d/ns/pid", tid) : xstrdup("/proc/self/ns/pid");
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static uint32_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) ? 0 : (uint32_t)status.st_ino;
}

uint32_t pid_namespace_of(pid_t tid)
{
	int fd = open_namespace(tid);

	if (fd < 0)
		return 0;
	uint32_t inode = inode_of(fd);

	close(fd);
	return inode;
}

/* How many levels the process lies below that namespace; -1 if it is not inside it. */
static int depth_below(pid_t pid, uint32_t inode)
{
	int fd = open_namespace(pid);

	for (int depth = 0; fd >= 0; depth++) {
		bool found = inode_of(fd) == inode;
		int parent = found ? -1 : ioctl(fd, NS_GET_PARENT);

		close(fd);
		if (found)
			return depth;
		fd = parent;
	}
	return -1;
}

/* A line of a status file lists one id for each level, from ours down to the thread's own. */
static pid_t translate_by_line(const char *line, int depth, pid_t id)
{
	long ids[PID_LEVELS_MAX];
	int count = 0;

	for (char *end; count < PID_LEVELS_MAX && *line == '\t'; line = end)
		ids[count++] = strtol(line, &end, 10);
	return depth < count && ids[count - 1 - depth] == id ? (pid_t)ids[0] : 0;
}

static pid_t translate_by_thread(pid_t tid, int depth, pid_t id)
{
	static const char *const labels[] = {"\nNSpid:", "\nNSpgid:", "\nNSsid:"};
	struct text status = {0};
	bool readable = file_read(&status, "/proc/%d/status", tid);
	pid_t found = 0;

	for (size_t i = 0; readable && !found && i < COUNT_OF(labels); i++) {
		const char *line = strstr(status.data, labels[i]);

		found = line ? translate_by_line(line + strlen(labels[i]), depth, id) : 0;
	}
	text_free(&status);
	return found;
}

static pid_t translate_by_process(pid_t pid, uint32_t inode, pid_t id)
{
	int depth = depth_below(pid, inode);
	struct ids threads = {0};
	pid_t found = 0;

	if (depth >= 0)
		proc_list(&threads, pid);
	for (size_t i = 0; !found && i < threads.count; i++)
		found = translate_by_thread(threads.items[i], depth, id);
	free(threads.items);
	return found;
}

pid_t pid_namespace_translate(uint32_t inode, pid_t id)
{
	struct ids processes = {0};
	pid_t found = 0;

	proc_list(&processes, 0);
	for (size_t i = 0; !found && i < processes.count; i++)
		found = translate_by_process(processes.items[i], inode, id);
	free(processes.items);
	return found;
}
