/* --kill-on-exit under -f: ends the processes that an instance traces. */
#pragma once

/*
 * Sends SIGKILL to each thread in the instance's pid list and not among its exceptions, until no
 * new one appears. The ids are the kernel's, so this is only for the first pid namespace.
 */
void kill_listed(const char *tracefs, const char *instance);
