/* What a decoder may have run as each call ends; see tracker_on_leave(). */
#pragma once

#include "tracker/thread.h"

enum leave_hook_owner {
	HOOK_OF_WAITS,
	HOOK_OF_TLS,
	LEAVE_HOOKS,
};

struct leave_hook {
	void (*run)(void *context, struct thread *thread, struct call *call); /* or NULL */
	void *context;
};
