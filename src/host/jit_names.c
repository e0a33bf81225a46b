#include "host/jit_names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"
#include "host/proc.h"
#include "host/target_files.h"

#define FILE_SIZE_MAX (256 << 20)
/* The clocks of files and of processes are both coarse. */
#define CLOCK_SLACK_NS (20 * NS_PER_MS)

struct map_writer {
	pid_t own_id;  /* as it knows itself */
	uid_t user;    /* for files */
	int64_t start; /* in nanoseconds of the wall clock */
};

/* The last number in a line of /proc/PID/status. */
static unsigned long last_number(const char *status, const char *label, unsigned long otherwise)
{
	const char *line = strstr(status, label);
	const char *tab = line ? memrchr(line, '\t', strcspn(line + 1, "\n") + 1) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

static int64_t nanoseconds(struct timespec time)
{
	return time.tv_sec * (int64_t)NS_PER_SEC + time.tv_nsec;
}

/* Of a process that has gone, only a file of our own user's from our own lifetime is believed. */
static struct map_writer describe_writer(pid_t pid)
{
	struct text status = {0};
	struct proc_stat stat;
	struct timespec wall;
	struct timespec up;
	struct map_writer writer;

	if (!file_read(&status, "/proc/%d/status", pid) || !proc_thread_stat(pid, &stat))
		proc_thread_stat(getpid(), &stat);
	writer.own_id = (pid_t)last_number(status.data, "\nNStgid:", (unsigned long)pid);
	writer.user = (uid_t)last_number(status.data, "\nUid:", geteuid());
	clock_gettime(CLOCK_REALTIME, &wall);
	clock_gettime(CLOCK_BOOTTIME, &up);
	writer.start = nanoseconds(wall) - nanoseconds(up) +
		       (int64_t)(stat.start_ticks * (NS_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)));
	text_free(&status);
	return writer;
}

/* A server may make the file as root, and change its user afterwards. */
static bool is_work_of(const struct map_writer *writer, const struct stat *file)
{
	return (file->st_uid == writer->user || !file->st_uid) && !(file->st_mode & S_IWOTH) &&
	       file->st_nlink == 1 && file->st_size < FILE_SIZE_MAX &&
	       nanoseconds(file->st_mtim) >= writer->start - (int64_t)CLOCK_SLACK_NS;
}

static int open_map(pid_t pid, struct stat *status)
{
	struct map_writer writer = describe_writer(pid);
	char *root = xasprintf("/proc/%d/root", pid);
	char *path = xasprintf("/tmp/perf-%d.map", writer.own_id);
	int fd = target_file_open(file_allows(root, F_OK) ? root : "", path, O_NOFOLLOW);

	free(path);
	free(root);
	if (fd < 0 || (!fstat(fd, status) && is_work_of(&writer, status)))
		return fd;
	close(fd);
	return -1;
}

/* The file is appended to, unless a new program begins it again. */
static void read_more(struct jit_names *names)
{
	struct text *lines = &names->lines;
	struct stat status;
	int fd = open_map(names->pid, &status);

	if (fd < 0)
		return;
	if (status.st_ino != names->inode || (size_t)status.st_size < lines->len)
		lines->len = 0;
	names->inode = status.st_ino;
	size_t more = (size_t)status.st_size - lines->len;
	ssize_t got = pread(fd, text_reserve(lines, more), more, (off_t)lines->len);

	lines->len += got > 0 ? (size_t)got : 0;
	close(fd);
}

/* Each line is START SIZE NAME, in hex. Memory is used again, so the last one counts. */
char *jit_names_find(struct jit_names *names, pid_t pid, uint64_t address, uint64_t *start)
{
	const char *found = NULL;

	if (names->pid != pid)
		names->lines.len = 0;
	names->pid = pid;
	read_more(names);
	for (char *at = text_string(&names->lines), *end; (end = strchr(at, '\n')); at = end + 1) {
		uint64_t low = strtoull(at, &at, 16);
		uint64_t size = strtoull(at, &at, 16);

		if (at < end && address - low < size) {
			found = at + strspn(at, " \t");
			*start = low;
		}
	}
	return found ? xmemdup(found, strcspn(found, "\r\n")) : NULL;
}
