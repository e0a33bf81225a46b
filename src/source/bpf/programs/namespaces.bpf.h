/* How the BPF program tells which namespaces a call has led into, for --namespace=new. */
#pragma once

#include "records.bpf.h"

/* Set before loading. */
const volatile bool tells_namespaces;
#define tells_namespaces unless_lean(tells_namespaces)

/* How many threads may be between a fork and its return at once. */
#define FORKS_MAX 256

#define NAMESPACE(name) \
	struct name { \
		struct ns_common ns; \
	} RELOCATED

NAMESPACE(cgroup_namespace);
NAMESPACE(ipc_namespace);
NAMESPACE(mnt_namespace);
NAMESPACE(net);
NAMESPACE(time_namespace);
NAMESPACE(uts_namespace);

struct nsproxy {
	struct cgroup_namespace *cgroup_ns;
	struct ipc_namespace *ipc_ns;
	struct mnt_namespace *mnt_ns;
	struct net *net_ns;
	struct pid_namespace *pid_ns_for_children;
	struct time_namespace *time_ns_for_children;
	struct uts_namespace *uts_ns;
} RELOCATED;

/* By the parent's id. The child may have moved on, or ended, by the time that the parent returns.
 */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, FORKS_MAX);
	__type(key, uint32_t);
	__type(value, struct captured_namespaces);
} born_into SEC(".maps");

static __always_inline void read_namespaces(struct captured_namespaces *out,
					    struct task_struct *task)
{
	struct nsproxy *all = BPF_CORE_READ(task, nsproxy);

/* A kernel may be built without a kind. */
#define ID(member) \
	({ \
		__typeof__(all->member) space = BPF_CORE_READ(all, member); \
		bpf_core_field_exists(space->ns) ? BPF_CORE_READ(space, ns.inum) : 0; \
	})
	out->ids[NAMESPACE_CGROUP] = ID(cgroup_ns);
	out->ids[NAMESPACE_IPC] = ID(ipc_ns);
	out->ids[NAMESPACE_MOUNT] = ID(mnt_ns);
	out->ids[NAMESPACE_NET] = ID(net_ns);
	out->ids[NAMESPACE_PID] = ID(pid_ns_for_children);
	out->ids[NAMESPACE_TIME] = ID(time_ns_for_children);
	out->ids[NAMESPACE_UTS] = ID(uts_ns);
#undef ID
	out->ids[NAMESPACE_USER] = BPF_CORE_READ(task, cred, user_ns, ns.inum);
}

static __always_inline void remember_namespaces(struct task_struct *child)
{
	struct captured_namespaces spaces;
	uint32_t parent = own_tid();

	read_namespaces(&spaces, child);
	bpf_map_update_elem(&born_into, &parent, &spaces, BPF_ANY);
}

/* Adds a piece with those of the running thread, or of the child that it has just made. */
__noinline int tell_namespaces(uint32_t owner, uint32_t of_child)
{
	struct step_machine *machine = machine_of(owner);
	struct capture_piece *piece = machine ? begin_piece(machine) : 0;
	uint32_t parent = own_tid();

	if (!piece)
		return 0;
	struct captured_namespaces *out = (struct captured_namespaces *)(piece + 1);

	if (of_child) {
		const struct captured_namespaces *kept = bpf_map_lookup_elem(&born_into, &parent);

		if (!kept)
			return 0;
		*out = *kept;
		bpf_map_delete_elem(&born_into, &parent);
	} else {
		read_namespaces(out, (void *)bpf_get_current_task());
	}
	end_piece(machine, owner, piece,
		  (struct capture_piece){0, sizeof(*out), CAPTURED_NAMESPACES});
	return 0;
}
