/* ioctl: the type byte of a request chooses among the files in ioctls/. */
#include "syscalls/ioctls.h"

#define TYPE(byte, requests) \
	{ \
		.command = (byte) << _IOC_TYPESHIFT, .args = (requests) \
	}

const struct item undecoded_requests[] = {HEX(arg), {0}};

static const struct variant types[] = {
	TYPE('T', terminal_requests), TYPE('f', file_requests),	  TYPE('X', volume_requests),
	TYPE(0x94, clone_requests),   TYPE(0x12, block_requests), TYPE('$', perf_requests),
	TYPE('L', loop_requests),
};

static const struct row rows[] = {
	CALL(ioctl, DESC, RET_INT, FD(fd), ARG(request, as_ioctl_request, .size = 4),
	     BY_COMMAND(IOCTL_REQUEST, _IOC_TYPEMASK << _IOC_TYPESHIFT, types, HEX(arg))),
};

FAMILY(ioctl_family, rows);
