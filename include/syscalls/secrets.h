/*
 * Which of a call's memory --redact may keep: paths, addresses, and structs of numbers that an
 * argument itself points at. All else may hold a secret, and so does whatever is not known.
 */
#pragma once

#include "model/call.h"
#include "syscalls/syscall.h"

/* Whether that is all that is ever captured for it. */
bool syscall_has_no_secret(const struct syscall *syscall);
/*
 * Whether what begins at this address can be kept. It reads the call's row, ABI and arguments, and
 * sets *size if that is fixed.
 */
bool call_may_keep(const struct call *call, uint64_t address, size_t *size);
