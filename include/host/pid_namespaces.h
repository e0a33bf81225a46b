/* What /proc says about pid namespaces. Each is known by its inode number. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The namespace of a thread, or our own for a tid of 0. It is 0 if it cannot be read. */
uint32_t pid_namespace_of(pid_t tid);
/* Our id for the thread, group or session that has this id in a namespace below ours; or 0. */
pid_t pid_namespace_translate(uint32_t inode, pid_t id);
