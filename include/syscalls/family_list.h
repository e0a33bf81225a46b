/* The files of the syscall table. syscall.c gathers them. */
#pragma once

#include "syscalls/row.h"

extern const struct family arch_prctl_family, keys_family, prctl_family, ptrace_family;

extern const struct family aio_family, control_family, creds_family, exec_family, fcntl_family,
	file_family, futex_family, io_family, ioctl_family, ipc_family, kernel_family,
	memory_family, message_family, mount_family, notify_family, poll_family, process_family,
	rseq_family, sched_family, security_family, signal_family, socket_family, sockopt_family,
	stat_family, system_family, time_family, xattr_family;
extern const struct family bpf_family, io_uring_family, landlock_family, perf_family, quota_family;
extern const struct family directory_family, handle_family, limits_family, listing_family,
	mqueue_family, numa_family, segments_family;
