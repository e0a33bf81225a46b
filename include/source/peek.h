/* Reads those inputs of a blocked call that nothing can have changed since the kernel read them. */
#pragma once

#include "source/capture.h"
#include "syscalls/print.h"
#include "wire/note.h"

/*
 * Posts the inputs that call->memory lacks as NOTE_MEMORY, then an empty one. The tracker takes
 * them only if the stream shows that the same call was still open when they had been read.
 */
void peek_inputs(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		 const struct style *style);
/* Posts the registers and the stack of the call's thread as a NOTE_BLOCKED_STACK. */
void peek_stack(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		struct capture *capture);
