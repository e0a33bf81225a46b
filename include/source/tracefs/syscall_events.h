/*
 * tracefs as a source of calls: raw_syscalls, and the events of threads' lives and signals.
 * Per-call events are on only for what they add: the kernel's copies, the names of calls with no
 * row, and without BPF each call's ABI.
 */
#pragma once

#include "source/tracefs/instance.h"
#include "syscalls/print.h"

struct syscall_events;

struct syscall_events_options {
	bool gives_calls;   /* else BPF is the source, and only the additions are wanted */
	bool kernel_copies; /* the capture uses what the kernel copies into per-call events */
	bool knows_abi;	    /* the capture tells that of each call */
};

/* The pid list must be set already. */
struct syscall_events *syscall_events_create(struct instance *instance,
					     const struct syscall_events_options *options,
					     struct error *error);
void syscall_events_destroy(struct syscall_events *events);

/* Traces the calls in wanted from now on, and turns on the entry events of those in copied. */
bool syscall_events_select(struct syscall_events *events, const struct syscall_set *wanted,
			   const struct syscall_set *copied, struct error *error);
/* Call it just before tracing is turned on. */
void syscall_events_begin(const struct syscall_events *events);
/* Whether the kernel has calls that only their per-call events can name. */
bool syscall_events_name_more(void);
