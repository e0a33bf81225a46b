/*
 * Without the BPF capture, a descriptor has the name that it was opened with, and nothing in the
 * stream tells that another process has renamed or removed the file. This has /proc asked: now and
 * then for the new name, and before a name is shown, whether it still held after the call.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder renames_decoder;

/* Marks the names that may no longer have held as the call began. Its descriptors are pinned. */
void renames_check_call(void *state, struct thread *thread, const struct call *call);
