/* How deep each call lies among those that a sink was shown. One that is filtered out is no level.
 */
#pragma once

#include "output/call_table.h"

/* Starts as all zeros. */
struct levels {
	struct call_table table;
};

/* For a sink to call with each call that it sees begin, and with each that it sees end. */
void levels_enter(struct levels *levels, const struct call *call);
void levels_leave(struct levels *levels, const struct call *call);
/* The innermost call around this one that the sink saw begin, or NULL. */
const struct call *levels_outer(struct levels *levels, const struct call *call);
/* 0 for a call with none around it. It stays what it was when the call began. */
uint32_t levels_depth(struct levels *levels, const struct call *call);
void levels_free(struct levels *levels);
