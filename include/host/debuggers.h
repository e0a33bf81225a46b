/* The breakpoints that debuggers have in running processes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Whether another process has this one under ptrace. */
bool debugger_is_attached(pid_t pid);
/* Whether the process's code differs from the bytes that a file has at this offset. */
bool debugger_has_changed(pid_t pid, uint64_t inode, uint64_t offset, const uint8_t *bytes,
			  size_t size);
