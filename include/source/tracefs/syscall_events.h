/* Turns on the cheapest events that show a set of syscalls. */
#pragma once

#include "source/tracefs/instance.h"
#include "syscalls/print.h"

struct syscall_events;

struct syscall_events_options {
	bool only_names; /* calls come from elsewhere, which cannot name those that have no row */
	bool kernel_copies; /* the capture uses what the kernel copies into per-call events */
	bool raw_only;	    /* never use per-call events in place of raw_syscalls */
	bool follow;	    /* children may run 32-bit programs at any moment */
};

/* Turns on the events of threads' lives and signals. The pid list must be set already. */
struct syscall_events *syscall_events_create(struct instance *instance,
					     const struct syscall_events_options *options,
					     struct error *error);
void syscall_events_destroy(struct syscall_events *events);

/* Traces the calls in wanted from now on, and turns on the entry events of those in copied. */
bool syscall_events_select(struct syscall_events *events, const struct syscall_set *wanted,
			   const struct syscall_set *copied, struct error *error);
/* Moves to raw_syscalls for good, as a 32-bit program needs. */
bool syscall_events_use_raw(struct syscall_events *events, struct error *error);
/* Whether that has been done. */
bool syscall_events_are_raw(const struct syscall_events *events);
