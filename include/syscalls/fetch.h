/* What memory a syscall's arguments need, derived from their types. */
#pragma once

#include "syscalls/print.h"

#define FETCH_SIZE_MAX 3072
#define FETCHES_MAX 96
/* As fetch.arg: the stack pointer at exit, which is then stored in call->new_stack. */
#define FETCH_STACK 6

enum fetch_when {
	FETCH_IN,    /* at entry; if the page was absent then, at exit. Stored as MEMORY_BEFORE */
	FETCH_ENTRY, /* at entry only, for what the call overwrites. MEMORY_BEFORE */
	FETCH_OUT,   /* at an exit with success. MEMORY_AFTER */
	FETCH_OUT_ERROR, /* at an exit with an error, such as the rest of a sleep. MEMORY_AFTER */
};

enum fetch_test {
	FETCH_ALWAYS,
	FETCH_IF_ABOVE, /* the low 32 bits of args[test_arg], unsigned, > test_value */
	FETCH_IF_EQUAL, /* the low 32 bits of args[test_arg] == test_value */
};

/*
 * One piece. The address starts as args[arg]; each hop replaces it with the pointer stored at
 * address + hop_offsets[i]. A NULL or kernel address fetches nothing. Each fetch costs a record for
 * each call, so a test keeps it off the calls that cannot use it.
 */
struct fetch {
	enum fetch_when when;
	uint8_t arg;
	uint8_t hops;
	uint16_t hop_offsets[3];
	uint16_t size; /* 0 for a C string; fewer bytes arrive if the next page is absent */
	enum fetch_test test;
	uint8_t test_arg;
	uint32_t test_value;
};

/* For a call of the native ABI. Returns how many were stored: none under -e raw. */
size_t syscall_fetches(const struct syscall *syscall, const struct style *style,
		       struct fetch out[FETCHES_MAX]);
