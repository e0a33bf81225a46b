/* The files of the syscall table, and what they share. */
#pragma once

#include "syscalls/view.h"

/* The kernel's sigset_t, which is smaller than the C library's. */
#define SIGNAL_SET_SIZE 8

extern const struct family rest_family, poll_family, time_family, signal_family;

extern const struct object a_timespec, a_timeval, a_file_time, a_signal_set, a_siginfo, a_sigevent;
extern const struct constants clocks, close_on_exec_flags, descriptor_flags;
extern const struct type as_signal_set;

/* A set whose size in bytes is in argument size_arg. */
#define SIGNAL_SET(name, size_arg, ...) ARG(name, as_signal_set, .length = (size_arg), __VA_ARGS__)

void print_signal_set(struct view *view, uint64_t set);
/* A count of clock ticks, with the seconds that it makes in a comment. */
void print_ticks(struct view *view, uint64_t ticks);
