/*
 * The BPF program, in its three parts. As a capture it copies real lengths, follows pointers and
 * tells each call's ABI. As a source of calls it gives events. And it has rings to be drained.
 */
#pragma once

#include "source/bpf/bpf_options.h"
#include "source/call_source.h"
#include "source/capture.h"

struct bpf_tracer {
	struct capture capture; /* its destroy() closes the whole, after the rings */
	struct call_source calls;
	struct source *rings; /* the caller's to destroy */
};

/*
 * Loads and attaches the program. Call it before any syscall event is turned on: its records must
 * come first. NULL where BPF is not allowed or was left out of the build. Nothing is pinned, so the
 * kernel removes it all when the process ends, however it ends.
 */
struct bpf_tracer *bpf_tracer_create(const struct bpf_options *options, struct error *error);
/* For one without steps: takes over another capture, which copies the memory in its place. */
void bpf_tracer_copy_by(struct bpf_tracer *tracer, struct capture *memory);
/* Whether as a source it would lose no call that tracefs has. See source/bpf/hooks.h. */
bool bpf_tracer_keeps_calls(void);
/*
 * For --doctor: captures calls of this thread, and checks the bytes that went in and came out.
 * *stacks tells whether the thread's stack was copied too.
 */
bool bpf_tracer_prove(bool *stacks, struct error *error);
