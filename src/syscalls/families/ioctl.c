/* ioctl: the type byte of a request chooses among the files in ioctls/. */
#include "syscalls/ioctls.h"

#define TYPE(byte, requests) \
	{ \
		.command = (byte) << _IOC_TYPESHIFT, .args = (requests) \
	}

const struct item undecoded_requests[] = {HEX(arg), {0}};

static const struct variant types[] = {
	TYPE('T', terminal_requests),	TYPE(0x89, socket_requests),
	TYPE('f', file_requests),	TYPE('X', volume_requests),
	TYPE(0x94, clone_requests),	TYPE(0x12, block_requests),
	TYPE('$', perf_requests),	TYPE('L', loop_requests),
	TYPE('K', console_requests),	TYPE('E', input_requests),
	TYPE('V', video_requests),	TYPE('p', rtc_requests),
	TYPE('=', ptp_requests),	TYPE(0x22, scsi_requests),
	TYPE(0x03, ata_requests),	TYPE('M', mtd_requests),
	TYPE('o', ubi_requests),	TYPE('O', ubi_volume_requests),
	TYPE(0xb4, gpio_requests),	TYPE(0xae, kvm_requests),
	TYPE(0xfd, mapper_requests),	TYPE('R', random_requests),
	TYPE(0xb7, namespace_requests), TYPE(0xab, nbd_requests),
	TYPE('W', watchdog_requests),	TYPE('i', infrared_requests),
	TYPE('I', inotify_requests),	TYPE(0x3e, counter_requests),
	TYPE(0xaa, userfault_requests), TYPE('!', seccomp_requests),
	TYPE(0xa4, tee_requests),	TYPE(0x8a, epoll_requests),
	TYPE(0x15, identity_requests),	TYPE(0xff, pidfd_requests),
};

static const struct row rows[] = {
	CALL(ioctl, DESC, RET_INT, FD(fd), ARG(request, as_ioctl_request, .size = 4),
	     BY_COMMAND(IOCTL_REQUEST, _IOC_TYPEMASK << _IOC_TYPESHIFT, types, HEX(arg))),
};

FAMILY(ioctl_family, rows);
