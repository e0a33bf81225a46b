/* The capture by BPF, which copies real lengths, follows pointers and tells each call's ABI. */
#pragma once

#include "source/capture.h"
#include "syscalls/print.h"

/* Of which descriptors the kernel is asked what they refer to. */
enum described_descriptors {
	DESCRIBE_NONE,
	DESCRIBE_NEW, /* those that a call returns */
	DESCRIBE_ALL, /* also those that it is given, which shows a later rename or unlink */
};

struct bpf_capture_options {
	enum described_descriptors described;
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
/* For --doctor: captures calls of this thread, and checks the bytes that went in and came out. */
bool bpf_capture_prove(struct error *error);
