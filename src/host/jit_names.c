#include "host/jit_names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

#define FILE_SIZE_MAX (256 << 20)

/* The process names the file by the id that it has for itself. */
static pid_t own_id(pid_t pid)
{
	struct text status = {0};
	char *at = file_read(&status, "/proc/%d/status", pid)
			   ? strstr(text_string(&status), "\nNStgid:")
			   : NULL;

	if (at) {
		*strchrnul(at + 1, '\n') = '\0';
		pid = (pid_t)strtol(strrchr(at, '\t') ? strrchr(at, '\t') : "", NULL, 10);
	}
	text_free(&status);
	return pid;
}

/* Anybody can put a link or a pipe there, and systrail is root. */
static int open_map(pid_t pid)
{
	char *root = xasprintf("/proc/%d/root", pid);
	char *path = xasprintf("%s/tmp/perf-%d.map", access(root, F_OK) ? "" : root, own_id(pid));
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);

	free(path);
	free(root);
	return fd;
}

/* The file is only ever appended to. */
static void read_more(struct jit_names *names)
{
	int fd = open_map(names->pid);
	struct stat status;

	if (fd < 0)
		return;
	if (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_size < FILE_SIZE_MAX &&
	    (size_t)status.st_size > names->lines.len) {
		size_t more = (size_t)status.st_size - names->lines.len;
		ssize_t got =
			pread(fd, text_reserve(&names->lines, more), more, (off_t)names->lines.len);

		names->lines.len += got > 0 ? (size_t)got : 0;
	}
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
