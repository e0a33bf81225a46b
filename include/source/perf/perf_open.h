/* The one way to perf_event_open(). Each gives a descriptor, or -1 and errno. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

/* A tid of 0 is the caller, and -1 every thread; a cpu of -1 is any. Times are on our clock. */
int perf_open(struct perf_event_attr attributes, pid_t tid, int cpu);
/* An event that belongs to no living thread: it never fires, and sets no breakpoint. */
int perf_open_idle(struct perf_event_attr attributes);
