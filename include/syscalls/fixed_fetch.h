/*
 * A tree of fetches, cut down to a short list of pieces whose sizes are fixed. This is for the
 * captures that can neither loop nor read a length: the kernel's event probes, and a late read.
 */
#pragma once

#include "syscalls/fetch.h"

#define FIXED_SIZE_MAX 3072
#define FIXED_FETCHES_MAX 96
#define FIXED_HOPS_MAX 3
/* As fixed_fetch.arg: the stack pointer at exit, which is then stored in call->new_stack. */
#define FIXED_ARG_STACK 6

enum fixed_test {
	FIXED_ALWAYS,
	FIXED_IF_ABOVE, /* the low 32 bits of args[test_arg], unsigned, > test_value */
	FIXED_IF_EQUAL, /* the low 32 bits of args[test_arg] == test_value */
};

/*
 * One piece. The address starts as args[arg]; each hop replaces it with the pointer stored at
 * address + hop_offsets[i]. A NULL or kernel address fetches nothing. Each fetch costs a record for
 * each call, so a test keeps it off the calls that cannot use it.
 */
struct fixed_fetch {
	enum fetch_when when; /* never FETCH_NEW_STACK */
	uint8_t arg;
	uint8_t hops;
	uint16_t hop_offsets[FIXED_HOPS_MAX];
	uint16_t size; /* 0 for a C string; fewer bytes arrive if the next page is absent */
	enum fixed_test test;
	uint8_t test_arg;
	uint32_t test_value;
};

/* For a call of the native ABI. Returns how many were stored: none under -e raw. */
size_t syscall_fixed_fetches(const struct syscall *syscall, const struct style *style,
			     struct fixed_fetch out[FIXED_FETCHES_MAX]);
