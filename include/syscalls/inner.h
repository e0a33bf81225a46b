/* The calls that a 32-bit program makes through another one, as msgsnd through ipc. */
#pragma once

#include "model/call.h"
#include "syscalls/set.h"

/* The call that this one's first argument chooses, or NULL. Its row's cases say which. */
const struct syscall *syscall_inner(const struct call *call);
/* Adds each call through which one in the set can be made. */
void syscall_set_add_outer(struct syscall_set *set);
