/* Puts the programs of source/bpf/uring.bpf.h on io_uring's tracepoints. */
#pragma once

#include "base/error.h"
#include "source/bpf/hooks.h"

struct program_skeleton;

/* Before the skeleton is loaded: leaves the programs out, unless they may be wanted. */
void uring_hooks_choose(const struct hooks *hooks, struct program_skeleton *skeleton, bool wanted);
/* Does nothing if they are on already. Fails on a kernel whose io_uring cannot be followed. */
bool uring_hooks_attach(struct hooks *hooks, struct program_skeleton *skeleton,
			struct error *error);
