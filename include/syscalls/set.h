/* Sets of syscalls and of signals, in the notation of -e. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "model/call.h"
#include "syscalls/syscall.h"

/* Names, classes with or without %, /regex, ?name, all, none, and a leading "!". Replaces *set. */
bool syscall_set_parse(struct syscall_set *set, const char *list, struct error *error);
/* A NULL syscall stands for a number with no row. */
bool syscall_set_has(const struct syscall_set *set, const struct syscall *syscall);
bool syscall_set_is_empty(const struct syscall_set *set);
/* The same for a call made in this ABI, which NAME@64 or NAME@32 may leave out. */
bool syscall_set_selects(const struct syscall_set *set, const struct syscall *syscall,
			 enum abi abi);
void syscall_set_add(struct syscall_set *set, const struct syscall *syscall);
/* Whether it has any operation of io_uring. */
bool syscall_set_has_uring(const struct syscall_set *set);
/* The same, but not by way of "all" or a leading "!". */
bool syscall_set_names_uring(const struct syscall_set *set);
/* Class names without their %, until NULL. */
const char *syscall_class_name(size_t index);
/* The text of --list syscalls: this machine's calls that match glob, and their classes. */
size_t syscall_list(struct text *out, const char *glob);

/* Bit N - 1 stands for signal N. */
bool signal_set_parse(uint64_t *set, const char *list, struct error *error);
/* Whether only some calls of this syscall are in the set, as with futex and %idle. */
bool syscall_set_splits(const struct syscall_set *set, const struct syscall *syscall);
/* False for a futex call of a kind that %idle has left out of the set. */
bool syscall_set_takes_operation(const struct syscall_set *set, const struct call *call);
