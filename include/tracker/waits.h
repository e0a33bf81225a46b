/* Splits each call's duration into running, blocked and waiting for a CPU, in call->wait. */
#pragma once

#include "tracker/decoder.h"

/* A lookup: the name of a thread that is not traced, and woke one that is. */
#define NOTE_WAKER ((enum note_type)(NOTE_COUNTERS + 1))

struct note_waker {
	uint32_t second; /* of the trace's clock, since ids are reused */
	int32_t kernel_tid;
	char comm[16];
};

/* It acts on a stream with START_WHY_SLOW, and needs call->wait zeroed when a call is pushed. */
extern const struct decoder waits_decoder;
