#include "syscalls/roles.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"

#define UNKNOWN_NAMES_MAX 4096

static const struct {
	const char *name;
	enum role role;
} roles[] = {
	{"execve", ROLE_EXEC},
	{"execveat", ROLE_EXEC},
	{"exit", ROLE_EXIT},
	{"exit_group", ROLE_EXIT_GROUP},
	{"restart_syscall", ROLE_RESTART},
	{"uretprobe", ROLE_TRAMPOLINE},
	{"uprobe", ROLE_TRAMPOLINE},
};

static enum role role_of(const struct syscall *syscall)
{
	for (size_t i = 0; syscall && i < COUNT_OF(roles); i++)
		if (!strcmp(roles[i].name, syscall_name(syscall)))
			return roles[i].role;
	return ROLE_NONE;
}

bool syscall_is_exec(const struct syscall *syscall)
{
	return role_of(syscall) == ROLE_EXEC;
}

void syscall_calls_needed(struct syscall_set *set)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (roles[i].role <= ROLE_EXIT_GROUP)
			syscall_set_add(set, syscall_by_name(roles[i].name));
}

static const char *unknown_name(struct meanings *meanings, int32_t nr)
{
	char *name = map_get(&meanings->unknown_names, (uint32_t)nr);

	if (!name && meanings->unknown_names.count == UNKNOWN_NAMES_MAX)
		return "syscall_unknown";
	if (!name) {
		name = xasprintf("syscall_%#" PRIx64, (uint64_t)(int64_t)nr);
		map_put(&meanings->unknown_names, (uint32_t)nr, name);
	}
	return name;
}

struct meaning meaning_of(struct meanings *meanings, enum abi abi, int32_t nr)
{
	if (nr < 0 || nr >= SYSCALL_NUMBERS_MAX)
		return (struct meaning){.name = unknown_name(meanings, nr)};
	struct meaning *meaning = &meanings->known[abi][nr];

	if (!meaning->name) {
		const struct syscall *syscall = syscall_by_number(abi, nr);

		*meaning = (struct meaning){
			syscall, syscall ? syscall_name(syscall) : unknown_name(meanings, nr),
			role_of(syscall)};
	}
	return *meaning;
}

void meanings_free(struct meanings *meanings)
{
	map_free(&meanings->unknown_names, free);
}
