/* The calls that a 32-bit program makes through another one, as msgsnd through ipc. */
#pragma once

#include "model/call.h"
#include "syscalls/set.h"

/*
 * Sets call->inner to the call that this one's first argument chooses, if its row's cases name one,
 * and takes that call's name. One whose arguments are packed in memory, as socketcall's are,
 * becomes the inner call in all but its number; or keeps its name, if they were not captured.
 */
void syscall_find_inner(struct call *call);
/* Reads the syscall's arguments from the 32-bit words at address, if they were captured. */
bool syscall_unpack(const struct call *call, const struct syscall *syscall, uint64_t address,
		    uint64_t args[6]);
/* Adds each call through which one in the set can be made. */
void syscall_set_add_outer(struct syscall_set *set);
/* Whether other calls are made through this one. */
bool syscall_is_outer(const struct syscall *syscall);
