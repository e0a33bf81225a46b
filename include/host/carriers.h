/* The processes that carry our output, whose calls would feed a trace of the whole machine. */
#pragma once

#include "host/proc.h"

/*
 * Appends the readers of the pipes and terminals behind fds, and then those of their own output,
 * as far as that goes.
 */
void carriers_find(struct ids *processes, const int *fds, size_t count);
