/* Turns the hits of watchpoints into events that are named "watch:" and the variable. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder accesses_decoder;

/* Takes a whole CAPTURED_ACCESS. */
void accesses_take(struct tracker *tracker, struct thread *thread,
		   const struct capture_record *head, struct span pieces);
