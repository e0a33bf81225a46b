#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/caller.h"
#include "base/units.h"

#define STALL_NS NS_PER_SEC

static atomic_bool waits_are_limited;

void file_close(int fd)
{
	int code = errno;

	close(fd);
	errno = code;
}

bool file_allows(const char *path, int mode)
{
	return !faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}

static bool read_to_end(int fd, struct text *out)
{
	for (;;) {
		char *at = text_reserve(out, 4096);
		ssize_t got = read(fd, at, out->capacity - out->len - 1);

		if (got > 0)
			out->len += (size_t)got;
		else if (got == 0 || errno != EINTR)
			return got == 0;
	}
}

bool file_read(struct text *out, const char *path_format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	out->len = 0;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool ok = fd >= 0 && read_to_end(fd, out);
	int code = errno;

	if (fd >= 0)
		close(fd);
	text_string(out);
	errno = code;
	return ok;
}

void file_limit_waits(void)
{
	waits_are_limited = true;
}

bool file_may_wait(uint64_t since)
{
	if (!waits_are_limited || monotonic_ns() < since + STALL_NS)
		return true;
	errno = ECANCELED;
	return false;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
	const char *at = bytes;
	uint64_t stalled_at = 0;

	while (size) {
		ssize_t done = write(fd, at, size);

		if (done >= 0) {
			at += done;
			size -= (size_t)done;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
		if (size && (done > 0 || !stalled_at))
			stalled_at = monotonic_ns();
		if (size && !file_may_wait(stalled_at))
			return false;
	}
	return true;
}

/* Closes fd. old is the file whose mode and owner it takes, or NULL. */
static bool fill(int fd, const struct stat *old, const void *bytes, size_t size)
{
	/* Only root may give a file away, and some file systems have no modes. */
	if (old && (!fchown(fd, old->st_uid, old->st_gid) || errno == EPERM))
		fchmod(fd, old->st_mode & ACCESSPERMS);
	bool ok = file_write_all(fd, bytes, size) && (!fsync(fd) || errno == EINVAL);
	int code = errno;
	bool closed = !close(fd);

	errno = ok ? errno : code;
	return ok && closed;
}

char *file_draft_name(void)
{
	uint64_t chance = 0;

	return xasprintf(".systrail-%" PRIx64, getrandom(&chance, sizeof(chance), GRND_NONBLOCK) > 0
						       ? chance
						       : monotonic_ns());
}

bool file_replace(const char *path, const void *bytes, size_t size)
{
	struct stat old;
	bool exists = !stat(path, &old);

	if (exists && !S_ISREG(old.st_mode)) {
		int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

		return fd >= 0 && fill(fd, NULL, bytes, size);
	}
	char *real = realpath(path, NULL);
	const char *final = real ? real : path;
	const char *slash = strrchr(final, '/');
	char *name = file_draft_name();
	char *draft = xasprintf("%.*s%s", slash ? (int)(slash + 1 - final) : 0, final, name);
	int fd = caller_give(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE));
	bool ok = fd >= 0 && fill(fd, exists ? &old : NULL, bytes, size) && !rename(draft, final);
	int code = errno;

	if (!ok && fd >= 0)
		unlink(draft);
	free(draft);
	free(name);
	free(real);
	errno = code;
	return ok;
}

/* A new descriptor is the lowest free one, so its number says how many are open. */
bool file_may_keep(int fd)
{
	struct rlimit files;

	return getrlimit(RLIMIT_NOFILE, &files) || (rlim_t)fd < files.rlim_cur - files.rlim_cur / 4;
}
