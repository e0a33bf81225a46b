/* Turns a counter's name into what this machine's perf_event_open() takes. */
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"

/* Where the kernel describes its performance monitoring units. */
#define COUNTER_UNITS "/sys/bus/event_source/devices"

struct counter_event {
	struct perf_event_attr attr; /* only the type, the configs and what to exclude are set */
	double scale;		     /* what one count stands for */
	bool lacking;		     /* the machine has no such unit, event or tracepoint */
};

/* units is the folder COUNTER_UNITS. Fails for a name that is wrong, not for one that is lacking.
 */
bool counter_event_find(struct counter_event *event, const char *name, const char *units,
			struct error *error);
