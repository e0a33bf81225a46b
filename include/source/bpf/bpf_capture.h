/* The capture by BPF, which copies real lengths, follows pointers and tells each call's ABI. */
#pragma once

#include "source/bpf/bpf_options.h"
#include "source/capture.h"

/*
 * Loads and attaches the program. Call it before any syscall event is turned on: its records must
 * come first. NULL where BPF is not allowed or was left out of the build. Nothing is pinned, so the
 * kernel removes it all when the process ends, however it ends.
 */
struct capture *bpf_capture_create(const struct bpf_capture_options *options, struct error *error);
/*
 * For --doctor: captures calls of this thread, and checks the bytes that went in and came out.
 * *stacks tells whether the thread's stack was copied too.
 */
bool bpf_capture_prove(bool *stacks, struct error *error);
