/* Keeps on the per-call events that tell a call's ABI; see wire/witness.h. */
#pragma once

#include "source/tracefs/call_event.h"

/* Set instance, and leave the rest zero. */
struct witnesses {
	struct instance *instance;
	struct number_set entries;
	struct number_set exits;
	bool has_begun;
};

/*
 * Turns on those of these numbers. Call it before raw_syscalls lets the numbers through, and before
 * the entries of the copied calls are guarded.
 */
bool witnesses_add(struct witnesses *witnesses, const struct number_set *numbers,
		   const struct syscall_set *copied, struct error *error);
/* Turns off the others. Call it once raw_syscalls no longer lets them through. */
bool witnesses_keep_only(struct witnesses *witnesses, const struct number_set *numbers,
			 struct error *error);
