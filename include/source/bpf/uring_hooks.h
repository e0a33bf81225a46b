/* Puts the programs of source/bpf/uring.bpf.h on io_uring's tracepoints, and takes them off. */
#pragma once

#include "base/error.h"

#define URING_HOOKS 4

struct capture_skeleton;

/* Starts as all zeros. */
struct uring_hooks {
	int links[URING_HOOKS];
	unsigned count;
};

/* Before the skeleton is loaded: leaves the programs out, unless they may be wanted. */
void uring_hooks_choose(struct capture_skeleton *skeleton, bool wanted);
/* Does nothing if they are on already. Fails on a kernel whose io_uring cannot be followed. */
bool uring_hooks_attach(struct uring_hooks *hooks, struct capture_skeleton *skeleton,
			struct error *error);
void uring_hooks_detach(struct uring_hooks *hooks);
