#include "host/target_files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"

/* Far more than any source file. */
#define TEXT_MAX ((off_t)256 << 20)
#define RESOLVE_TRIES 8

static int open_inside(const char *root, const char *path, int flags)
{
	struct open_how how = {.flags = (uint64_t)flags | O_CLOEXEC,
			       .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};

	if (!*root)
		return open(path, flags | O_CLOEXEC);
	int top = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = -1;

	if (top < 0)
		return -1;
	/* A ".." fails while anything on the machine is being renamed. */
	for (int i = 0; i < RESOLVE_TRIES && fd < 0 && (!i || errno == EAGAIN); i++)
		fd = (int)syscall(SYS_openat2, top, path, &how, sizeof(how));
	file_close(top);
	return fd;
}

/* Their files look regular, but reading one may wait, or take what was meant for another reader. */
static bool is_kernels(const struct statfs *system)
{
	return system->f_type == PROC_SUPER_MAGIC || system->f_type == SYSFS_MAGIC ||
	       system->f_type == TRACEFS_MAGIC || system->f_type == DEBUGFS_MAGIC;
}

static bool is_fit(int fd)
{
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) || fstatfs(fd, &system))
		return false;
	if (!S_ISREG(status.st_mode) || is_kernels(&system))
		errno = S_ISDIR(status.st_mode) ? EISDIR : ENOEXEC;
	else if (status.st_size > TARGET_FILE_MAX)
		errno = EFBIG;
	else
		return true;
	return false;
}

static int keep_if_fit(int fd)
{
	if (fd < 0 || is_fit(fd))
		return fd;
	file_close(fd);
	return -1;
}

/* Merely opening a device or a pipe has effects, so the file is first held without being opened. */
int target_file_open(const char *root, const char *path, int flags)
{
	const int reading = O_RDONLY | O_NONBLOCK | O_NOCTTY;
	int held = keep_if_fit(open_inside(root, path, O_PATH | flags));
	char link[32];

	if (held < 0)
		return -1;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", held);
	int fd = open(link, reading | O_CLOEXEC);

	/* There is no /proc. */
	if (fd < 0 && errno == ENOENT)
		fd = keep_if_fit(open_inside(root, path, reading | flags));
	file_close(held);
	return fd;
}

bool target_file_read(struct text *out, const char *root, const char *path)
{
	int fd = target_file_open(root, path, 0);
	struct stat status;
	ssize_t got = -1;

	out->len = 0;
	if (fd >= 0) {
		errno = EFBIG;
		if (!fstat(fd, &status) && status.st_size <= TEXT_MAX)
			got = read(fd, text_reserve(out, (size_t)status.st_size),
				   (size_t)status.st_size);
		file_close(fd);
	}
	out->len = got > 0 ? (size_t)got : 0;
	text_string(out);
	return got >= 0;
}

bool target_file_look(const char *root, const char *path, struct target_look *look)
{
	int held = open_inside(root, path, O_PATH | O_NOFOLLOW);
	char link[32];

	if (held < 0)
		return false;
	bool ok = !statx(held, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_BASIC_STATS,
			 &look->status) &&
		  !fstatfs(held, &look->system);
	bool is_link = ok && S_ISLNK(look->status.stx_mode);
	ssize_t size = is_link ? readlinkat(held, "", look->link, sizeof(look->link) - 1) : 0;

	look->link[size > 0 ? size : 0] = '\0';
	snprintf(link, sizeof(link), "/proc/self/fd/%d", held);
	look->has_acl = ok && !is_link && getxattr(link, "system.posix_acl_access", NULL, 0) > 0;
	file_close(held);
	return ok && size >= 0;
}

/* libelf and libdw map files themselves, so the fault cannot be kept from happening. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
	size_t page = getauxval(AT_PAGESZ);
	char *start = (char *)info->si_addr - (uintptr_t)info->si_addr % page;
	int code = errno;

	(void)context;
	if (info->si_code != BUS_ADRERR ||
	    mmap(start, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = code;
}

void target_files_may_shrink(void)
{
	sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
		  NULL);
}
