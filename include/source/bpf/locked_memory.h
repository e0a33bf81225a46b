/*
 * Before Linux 5.11, maps count against the locked memory of the real user who made them. Ours
 * would use up root's, and the target's own bpf() calls would fail.
 */
#pragma once

#include <stdbool.h>

/* Does the work, on such a kernel under an id that nobody has. New threads inherit that. */
bool locked_memory_spare(bool (*work)(void *context), void *context);
