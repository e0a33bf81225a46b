/* What this kernel's tracefs can do, found by trying it and never by the kernel's version. */
#pragma once

#include "source/tracefs/instance.h"

struct abilities {
	bool copies; /* it puts paths and write buffers into its per-call events */
	bool kprobes;
	bool eprobes;
	bool strings; /* eprobes read all of a `char *` field, where some kernels read one byte */
	bool proofs;  /* eprobes take filters, and a fetch can be shown not to have faulted */
	bool relay;   /* a kprobe can raise a synthetic event, for eprobes at a syscall's exit */
};

/* All that --doctor asks. Each is true only if its records were seen, with the right values. */
struct proven_abilities {
	struct abilities can;
	bool syscalls;
	bool uprobes;
	bool user_stacks;
	bool scheduler;
};

/*
 * For a run. Only eprobes are tried, since they can fail in silence; kprobes and the relay are
 * judged by their files, and whoever uses them must expect a refusal.
 */
struct abilities abilities_find(struct instance *instance);
/* Tries everything, which takes longer. */
struct proven_abilities abilities_prove(struct instance *instance);
/* Tries only user stacks. Their option exists even in kernels that cannot walk them. */
bool abilities_walk_user_stacks(struct instance *instance);
