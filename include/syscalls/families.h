/* What the files of the syscall table share. */
#pragma once

#include "syscalls/family_list.h"
#include "syscalls/open_flags.h"
#include "syscalls/view.h"

/* The kernel's sigset_t, which is smaller than the C library's. */
#define SIGNAL_SET_SIZE 8

extern const struct object a_timespec, a_timespec64, a_timeval, a_signal_set, a_siginfo, a_sigevent,
	a_rusage, a_remote_iovec;
extern const struct constants at_flags, capabilities, clocks, close_on_exec_flags, message_flags,
	seek_origins;
extern const struct type as_signal_set, as_iovecs, as_seconds, as_signal_result, as_cpus;
extern const struct constants poll_events, splice_flags, transfer_flags, uring_entry_flags,
	uring_cancel_flags;
extern const struct constants extended_flags, file_systems, mount_attributes, propagations;
extern const struct type as_given_siginfo, as_io_priority, as_mask_and_size, as_slot, as_ticks;
/* A new thread's storage: an address, or on i386 a pointer to a segment descriptor. */
extern const struct type as_thread_storage;

/* A set whose size in bytes is in argument size_arg. */
#define SIGNAL_SET(name, size_arg, ...) ARG(name, as_signal_set, .length = (size_arg), __VA_ARGS__)
#define IOVECS_IN(name, count) ARG(name, as_iovecs, .length = (count))
#define IOVECS_OUT(name, count) ARG(name, as_iovecs, .length = (count), .flow = FLOW_BOTH)

void print_signal_set(struct view *view, uint64_t set);
/* A count of clock ticks, with the seconds that it makes in a comment. */
void print_ticks(struct view *view, uint64_t ticks);
/* The buffers hold no more than total bytes between them, unless that is UINT64_MAX. */
void print_iovecs(struct view *view, uint64_t address, uint64_t count, uint64_t total,
		  void (*print_data)(struct view *view, uint64_t address, uint64_t size));

/*
 * Asks for count iovecs at plan->base, and for their buffers. If total is given, the buffers hold
 * no more than that between them. The fixed fetches take only the first unrolled buffers.
 */
void plan_iovecs(struct plan *plan, struct operand count, struct operand total, unsigned unrolled);
