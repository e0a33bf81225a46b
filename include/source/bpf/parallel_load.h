/*
 * Most of a start is the kernel's check of each program, and libbpf has them checked one by one. So
 * libbpf gets an empty program in the place of each, while a thread loads the real one.
 */
#pragma once

#include <bpf/libbpf.h>

/* Starts as all zeros. */
struct parallel_load {
	struct program_load **loads;
	size_t count;
};

/* Before the object is opened. libbpf can then no longer attach its raw tracepoints. */
void parallel_load_begin(struct parallel_load *load);
/* After it is loaded, or has failed to: puts the real programs in place. Sets errno on failure. */
bool parallel_load_end(struct parallel_load *load);
