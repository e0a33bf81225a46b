/* The wait status of a process that is not our child. */
#pragma once

#include <sys/types.h>

/* A handle that keeps the status readable once the process is reaped, or -1. */
int exit_status_open(pid_t pid);
/* For a process that is known to be exiting; -1 if the status cannot be had. */
int exit_status_read(int handle, pid_t pid);
