/* What a run asks of the BPF capture. */
#pragma once

#include "syscalls/print.h"
#include "wire/note.h"

/* Of which descriptors the kernel is asked what they refer to. */
enum described_descriptors {
	DESCRIBE_NONE,
	DESCRIBE_NEW, /* those that a call returns */
	DESCRIBE_ALL, /* also those that it is given, which shows a later rename or unlink */
};

struct bpf_capture_options {
	bool sifts;  /* the program is the source of calls, and sends only those that are needed */
	bool counts; /* it counts those that are shown, in place of sending them */
	enum described_descriptors described;
	const struct style *style;
	const struct notes *notes;
	uint64_t ring_size; /* for each CPU */
	bool follow;	    /* children of traced threads are traced */
	bool everyone;	    /* so is every thread that has not been removed */
	bool stacks;	    /* user stacks may be asked for */
	bool restyles;	    /* the style may change */
	bool watches;	    /* so may watchpoints */
	bool uring;	    /* so may the operations of io_uring */
	bool no_calls;	    /* no syscall will be traced, so none is to be slowed */
};
