#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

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

bool file_write_all(int fd, const void *bytes, size_t size)
{
	const char *at = bytes;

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
	}
	return true;
}
