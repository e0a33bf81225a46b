/* What a syscall's number stands for: its row, its name, and its part in a process's life. */
#pragma once

#include "base/map.h"
#include "syscalls/set.h"

/* The few calls that mean something here. */
enum role {
	ROLE_NONE,
	ROLE_EXEC,
	ROLE_EXIT,
	ROLE_EXIT_GROUP,
	ROLE_RESTART,
	ROLE_TRAMPOLINE, /* made by a uprobe, not by the program */
};

struct meaning {
	const struct syscall *syscall;
	const char *name;
	enum role role;
};

/* Starts as all zeros, and is filled in as numbers are met. */
struct meanings {
	struct meaning known[ABI_COUNT][SYSCALL_NUMBERS_MAX];
	struct map unknown_names;
};

/* The name lives as long as meanings. */
struct meaning meaning_of(struct meanings *meanings, enum abi abi, int32_t nr);
void meanings_free(struct meanings *meanings);

/* Adds the calls that must be in the stream, shown or not, to follow a process's life. */
void syscall_calls_needed(struct syscall_set *set);
bool syscall_is_exec(const struct syscall *syscall);
