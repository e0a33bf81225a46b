/* What this kernel can do, found by trying it in our own probe group. */
#pragma once

#include "source/tracefs/instance.h"

struct abilities {
	bool copies; /* it puts paths and write buffers into its per-call events */
	bool kprobes;
	bool uprobes;
	bool eprobes;
	bool proofs; /* eprobes take filters, and a fetch can be shown not to have faulted */
	bool relay;  /* a kprobe can raise a synthetic event, for eprobes at a syscall's exit */
};

struct abilities abilities_find(struct instance *instance);
