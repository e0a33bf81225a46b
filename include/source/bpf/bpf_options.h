/* What a run asks of the BPF program. */
#pragma once

#include "syscalls/print.h"
#include "wire/note.h"

struct bpf_options {
	bool is_source;	  /* of every thread; else of those that are selected */
	bool selects;	  /* names and cgroups may be wanted */
	bool counts;	  /* it counts the calls that are shown, in place of sending them */
	bool has_callers; /* each call gets the kernel's stack */
	bool tells_ids;	  /* each child's id in every pid namespace is needed */
	bool has_steps;	  /* it copies memory, and no other capture does */
	bool describes;	  /* the kernel is asked what each call's descriptors refer to */
	const struct style *style;
	const struct notes *notes;
	uint64_t ring_size; /* for each CPU */
	bool follow;	    /* children of traced threads are traced */
	bool everyone;	    /* so is every thread that has not been removed */
	bool stacks;	    /* user stacks may be asked for */
	bool outputs;	    /* so may the outputs of functions */
	bool samples;	    /* so may samples */
	bool has_instance;  /* without one, no probe or event can ask for a stack */
	bool restyles;	    /* the style may change */
	bool watches;	    /* so may watchpoints */
	bool uring;	    /* so may the operations of io_uring */
	bool is_modest;	    /* it asks nothing of the kernel that it can do without */
	bool no_calls;	    /* no syscall will be traced, so none is to be slowed */
};
