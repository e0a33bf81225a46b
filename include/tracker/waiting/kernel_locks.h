/* Pairs lock:contention_begin and contention_end into waits for the kernel's own locks. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder kernel_locks_decoder;
