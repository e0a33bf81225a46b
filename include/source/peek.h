/* Reads those inputs of a blocked call that nothing can have changed since the kernel read them. */
#pragma once

#include "source/capture.h"
#include "syscalls/print.h"
#include "wire/note.h"

/* Reads the inputs that call->memory lacks. */
struct memory peek_inputs(const struct call *call, const struct style *style);
/*
 * Posts those as NOTE_MEMORY, then an empty one, and frees them. The time is one after the reading,
 * or 0 for now: the tracker takes them only if the stream shows that the call was still open then.
 */
void peek_post_inputs(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		      struct memory inputs, uint64_t time);
/* Posts the registers and the stack of the call's thread as a NOTE_BLOCKED_STACK. */
void peek_stack(const struct notes *notes, const struct call *call, int32_t kernel_tid,
		struct capture *capture);
