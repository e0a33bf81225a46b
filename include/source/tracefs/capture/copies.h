/* Uses the copies of paths and write buffers that newer kernels make by themselves. */
#pragma once

#include "source/tracefs/call_event.h"
#include "syscalls/print.h"

/* Asks for the longest copies that the kernel allows, or for none. Returns wanted. */
bool copies_choose(struct instance *instance, bool wanted);

/* Whether the kernel would neither cut nor alter this string. */
bool copies_keep_whole(const char *string);

/* Whether the call's entry event holds a copy that this style would show. */
bool copies_are_useful(const struct call_event *event, const struct syscall *syscall,
		       const struct style *style);

/*
 * The kernel writes a dot for each control character in a string, and says nothing. Its filters see
 * the real string, though. This has such a record dropped.
 */
bool copies_guard(struct instance *instance, const struct call_event *event,
		  const struct syscall *syscall, struct error *error);
/* A bit for each argument that the guard may test. */
uint8_t copies_guarded_args(const struct syscall *syscall);
