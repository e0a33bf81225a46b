/* Closes descriptors whose last close makes the kernel wait, as that of a probe's event does. */
#pragma once

#include <stddef.h>

/* Returns at once: a child process does the waiting. It sorts the array. */
void late_close(int *fds, size_t count);
