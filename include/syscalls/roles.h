/* What a syscall's number stands for: its row, its name, and its part in a process's life. */
#pragma once

#include "base/map.h"
#include "syscalls/set.h"

/* The few calls that the tracker must act on. */
enum role {
	ROLE_NONE,
	ROLE_EXEC,
	ROLE_EXIT,
	ROLE_EXIT_GROUP,
	ROLE_RESTART,
	ROLE_TRAMPOLINE, /* made by a uprobe, not by the program */
};

struct syscall_identity {
	const struct syscall *syscall;
	const char *name;
	enum role role;
};

/* Starts as all zeros, and is filled in as numbers are met. */
struct syscall_identities {
	struct syscall_identity known[ABI_COUNT][SYSCALL_NUMBERS_MAX];
	struct map unknown_names;
	bool are_numbers; /* as the processor is not known */
};

/* What this number stands for. Any number has a name, which lives as long as identities. */
struct syscall_identity syscall_identify(struct syscall_identities *identities, enum abi abi,
					 int32_t nr);
void syscall_identities_free(struct syscall_identities *identities);

/* Adds the calls that must be in the stream, shown or not, to follow a process's life. */
void syscall_calls_needed(struct syscall_set *set);
bool syscall_is_exec(const struct syscall *syscall);
bool syscall_has_role(const struct syscall *syscall);
