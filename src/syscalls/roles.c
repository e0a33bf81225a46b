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

bool syscall_has_role(const struct syscall *syscall)
{
	return role_of(syscall) != ROLE_NONE;
}

void syscall_calls_needed(struct syscall_set *set)
{
	for (size_t i = 0; i < COUNT_OF(roles); i++)
		if (roles[i].role <= ROLE_EXIT_GROUP)
			syscall_set_add(set, syscall_by_name(roles[i].name));
}

static const char *unknown_name(struct syscall_identities *identities, int32_t nr)
{
	char *name = map_get(&identities->unknown_names, (uint32_t)nr);

	if (!name && identities->unknown_names.count == UNKNOWN_NAMES_MAX)
		return "syscall_unknown";
	if (!name) {
		name = xasprintf("syscall_%#" PRIx64, (uint64_t)(int64_t)nr);
		map_put(&identities->unknown_names, (uint32_t)nr, name);
	}
	return name;
}

struct syscall_identity syscall_identify(struct syscall_identities *identities, enum abi abi,
					 int32_t nr)
{
	if (nr < 0 || nr >= SYSCALL_NUMBERS_MAX)
		return (struct syscall_identity){.name = unknown_name(identities, nr)};
	struct syscall_identity *identity = &identities->known[abi][nr];

	if (!identity->name) {
		const struct syscall *syscall =
			identities->are_numbers ? NULL : syscall_by_number(abi, nr);

		*identity = (struct syscall_identity){
			syscall, syscall ? syscall_name(syscall) : unknown_name(identities, nr),
			role_of(syscall)};
	}
	return *identity;
}

void syscall_identities_free(struct syscall_identities *identities)
{
	map_free(&identities->unknown_names, free);
}
