/* Lists the tracepoints that the kernel has, as SYSTEM:NAME, leaving out systrail's own probes. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Starts as all zeros. */
struct tracepoint_names {
	const char **items; /* sorted */
	size_t count;
	struct text storage;
};

/*
 * Finds those that match [SYSTEM:]GLOB. tracefs is where that is mounted. Finding none is a
 * failure, whose message has the nearest name.
 */
bool tracepoint_names_find(struct tracepoint_names *names, const char *tracefs, const char *pattern,
			   struct error *error);
void tracepoint_names_free(struct tracepoint_names *names);
