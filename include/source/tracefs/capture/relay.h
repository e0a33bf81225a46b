/*
 * Brings a syscall's registers to its exit, where no tracepoint has them. One kprobe reads them and
 * a histogram trigger raises a synthetic event, on which eprobes can sit. An eprobe's filter runs
 * before its fetches, so each call pays only for its own; a kprobe fetches first, faults and all.
 */
#pragma once

#include "source/tracefs/call_event.h"

/* Finds a function that runs at each exit. False if this kernel has none that we know. */
bool relay_open(struct instance *instance, unsigned *attempt);
/* Defines synthetic.NAME, raised as the calls end, with the fields nr, ret, a0 to a5, and sp. */
bool relay_add(struct instance *instance, unsigned attempt, const char *name,
	       const struct number_set *calls, struct error *error);
