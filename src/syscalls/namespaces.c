#include "syscalls/namespaces.h"

#include <linux/sched.h>
#include <string.h>

#include "syscalls/plan.h"

static const struct {
	const char *name;
	uint64_t flag;
} kinds[NAMESPACE_KINDS] = {
	[NAMESPACE_CGROUP] = {"cgroup", CLONE_NEWCGROUP},
	[NAMESPACE_IPC] = {"ipc", CLONE_NEWIPC},
	[NAMESPACE_MOUNT] = {"mnt", CLONE_NEWNS},
	[NAMESPACE_NET] = {"net", CLONE_NEWNET},
	[NAMESPACE_PID] = {"pid", CLONE_NEWPID},
	[NAMESPACE_TIME] = {"time", CLONE_NEWTIME},
	[NAMESPACE_USER] = {"user", CLONE_NEWUSER},
	[NAMESPACE_UTS] = {"uts", CLONE_NEWUTS},
};

static bool is(const struct syscall *syscall, const char *name)
{
	return !strcmp(syscall_name(syscall), name);
}

void plan_namespaces(struct plan *plan, const struct syscall *syscall)
{
	bool of_child = is(syscall, "clone") || is(syscall, "clone3");

	if (of_child || is(syscall, "unshare") || is(syscall, "setns"))
		plan_add(plan,
			 (struct fetch){.shape = FETCH_NAMESPACES,
					.when = FETCH_OUT,
					.address = {.base = OPERAND_ZERO, .offset = of_child}});
}

static uint64_t flags_of(const struct call *call)
{
	uint64_t flags = 0;

	if (is(call->syscall, "unshare"))
		return call->args[0];
	if (is(call->syscall, "setns"))
		return call->args[1];
	if (is(call->syscall, "clone"))
		return call->args[0] & ~(uint64_t)CSIGNAL;
	if (is(call->syscall, "clone3"))
		memory_read(&call->memory, MEMORY_BEFORE, call->args[0], &flags, sizeof(flags));
	return flags;
}

size_t namespaces_entered(const struct call *call, struct entered_namespace out[NAMESPACE_KINDS])
{
	bool succeeded = call->kind == CALL_SYSCALL && call->syscall &&
			 call->end == CALL_RETURNED && !call->error && !call->args_unknown;
	uint64_t flags = succeeded ? flags_of(call) : 0;
	size_t count = 0;

	for (size_t i = 0; i < NAMESPACE_KINDS; i++)
		if (flags & kinds[i].flag)
			out[count++] =
				(struct entered_namespace){kinds[i].name, call->namespaces.ids[i]};
	return count;
}
