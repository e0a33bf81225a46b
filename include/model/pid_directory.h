/* Whom a thread means by a process id, which is a number in its own pid namespace. */
#pragma once

#include "model/call.h"

struct pid_owner {
	int32_t id;    /* as systrail's namespace has it */
	bool ended;    /* a moment ago; its parent may not have waited for it yet */
	char comm[16]; /* the target's bytes, NUL-terminated; empty if unknown */
};

struct pid_directory {
	/* False if nobody is known to have that id now. */
	bool (*find)(struct pid_directory *directory, const struct task *asker, int32_t id,
		     struct pid_owner *owner);
};
