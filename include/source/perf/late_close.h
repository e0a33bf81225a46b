/* Closes descriptors whose last close makes the kernel wait, as that of a probe's event does. */
#pragma once

#include <stddef.h>

/*
 * Returns at once: a child process does the waiting. The last lasting descriptors stay open a
 * little longer, so that a run which follows at once finds their tracepoints ready, and waits for
 * nothing.
 */
void late_close(const int *fds, size_t count, size_t lasting);
