/* Syscall arguments and results in strace's notation. */
#pragma once

#include "model/call.h"
#include "model/style.h"
#include "syscalls/set.h"

/* strace's defaults. */
void style_init(struct style *style);

/*
 * An input that is not in call->memory holds up an open call's arguments, as the exit may yet bring
 * it, unless call->settled. In a call that has ended it prints as its address.
 */
extern const struct call_printer syscall_printer;

/* A number that printed as a name, and a pointer that printed as its object, are text. */
enum value_kind syscall_settle_kind(struct text *text, enum value_kind kind);

/* The first path that the call names, as it was passed; data is NULL if none was captured. */
struct span syscall_path(const struct call *call, bool *cut);
/* Appends the siginfo of a signal that reached this thread, from the kernel's own layout. */
void siginfo_put(struct text *out, const uint8_t *siginfo, const struct task *task,
		 const struct style *style);
/* As in "[USR1 CHLD]". */
void signal_set_put(struct text *out, uint64_t set);
