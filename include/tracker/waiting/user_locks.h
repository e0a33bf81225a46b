/* Says in call->lock what each futex wait is for, and hands deadlocks to the sink. */
#pragma once

#include "tracker/decoder.h"

/* It must come after the decoders that open a syscall and give it its memory. */
extern const struct decoder user_locks_decoder;
