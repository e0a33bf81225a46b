/* Eprobes that copy what syscalls' pointers point at: one probe, and one record, for each piece. */
#pragma once

#include "source/tracefs/abilities.h"
#include "source/tracefs/call_event.h"
#include "syscalls/fixed_fetch.h"

struct fetch_probes {
	struct instance *instance;
	struct abilities can;
	const struct style *style;
	unsigned next_id;
	bool relay_is_open;
	unsigned relay_attempt;
};

/* Call it before the calls' own events are turned on, so that the pieces come first. */
bool fetch_probes_add_entries(struct fetch_probes *probes, const struct syscall_set *calls,
			      struct error *error);
/* Call it after that. A kernel that cannot capture at exit is no failure. */
bool fetch_probes_add_exits(struct fetch_probes *probes, const struct syscall_set *calls,
			    struct error *error);
/* A kprobe that records each thread's exit status, where there are kprobes. */
void fetch_probes_add_exit_code(struct fetch_probes *probes);
