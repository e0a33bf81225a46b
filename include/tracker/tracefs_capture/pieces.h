/*
 * Decodes the records of the tracefs capture: systrail's eprobes, and the kernel's own per-call
 * events. Each holds some memory of one call, and comes just before its entry or inside it.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder tracefs_pieces_decoder;

/* Gives the thread's syscall, which has just been opened, what came ahead of its entry. */
void tracefs_pieces_claim(void *state, struct thread *thread);
