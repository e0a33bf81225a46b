/* What the files of the syscall table share. */
#pragma once

#include "syscalls/family_list.h"
#include "syscalls/open_flags.h"
#include "syscalls/view.h"

/* The kernel's sigset_t, which is smaller than the C library's. */
#define SIGNAL_SET_SIZE 8

extern const struct object a_timespec, a_timespec64, a_timeval, a_signal_set, a_siginfo, a_sigevent,
	a_rusage, a_remote_iovec, a_ucred;
extern const struct constants address_families, at_flags, capabilities, clocks, close_on_exec_flags,
	message_flags, seek_origins, socket_levels;
extern const struct type as_signal_set, as_iovecs, as_sockaddr, as_sockaddr_out, as_seconds,
	as_signal_result, as_cpus;
extern const struct constants poll_events, transfer_flags;
extern const struct type as_io_priority, as_mask_and_size, as_ticks;
/* A new thread's storage: an address, or on i386 a pointer to a segment descriptor. */
extern const struct type as_thread_storage;

/* A set whose size in bytes is in argument size_arg. */
#define SIGNAL_SET(name, size_arg, ...) ARG(name, as_signal_set, .length = (size_arg), __VA_ARGS__)
#define IOVECS_IN(name, count) ARG(name, as_iovecs, .length = (count))
#define IOVECS_OUT(name, count) ARG(name, as_iovecs, .length = (count), .flow = FLOW_BOTH)
#define SOCKADDR_IN(name, size_arg) ARG(name, as_sockaddr, .length = (size_arg))
/* Argument size_arg points at the size. */
#define SOCKADDR_OUT(name, size_arg) \
	ARG(name, as_sockaddr_out, .length = (size_arg), .flow = FLOW_OUT)

void print_signal_set(struct view *view, uint64_t set);
/* A count of clock ticks, with the seconds that it makes in a comment. */
void print_ticks(struct view *view, uint64_t ticks);
void print_sockaddr(struct view *view, uint64_t pointer, uint64_t size);
/* The buffers hold no more than total bytes between them. */
void print_iovecs(struct view *view, uint64_t address, uint64_t count, uint64_t total);

/* The largest socket address that is decoded: a sockaddr_un. */
#define SOCKADDR_SIZE 112
/*
 * Asks for count iovecs at plan->base, and for their buffers. If total is given, the buffers hold
 * no more than that between them. The fixed fetches take only the first unrolled buffers.
 */
void plan_iovecs(struct plan *plan, struct operand count, struct operand total, unsigned unrolled);
