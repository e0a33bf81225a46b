/* The capture by BPF, which copies real lengths, follows pointers and tells each call's ABI. */
#pragma once

#include "source/capture.h"
#include "syscalls/print.h"

struct bpf_capture_options {
	const struct style *style;
	const struct notes *notes;
	uint64_t ring_size; /* for each CPU */
	bool follow;	    /* children of traced threads are traced */
	bool everyone;	    /* so is every thread that has not been removed */
};

/*
 * Loads and attaches the program. Call it before any syscall event is turned on: its records must
 * come first. NULL where BPF is not allowed or was left out of the build. Nothing is pinned, so the
 * kernel removes it all when the process ends, however it ends.
 */
struct capture *bpf_capture_create(const struct bpf_capture_options *options, struct error *error);
