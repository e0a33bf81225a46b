/* The requests of the descriptors that stand for a process or a namespace. */
#include <linux/nsfs.h>
#include <linux/sched.h>

#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static CONSTANTS(namespace_types, "CLONE_NEW", CLONE_NEWNS, CLONE_NEWCGROUP, CLONE_NEWUTS,
		 CLONE_NEWIPC, CLONE_NEWUSER, CLONE_NEWPID, CLONE_NEWNET, CLONE_NEWTIME);

static SCALAR(an_owner, 4, as_id);

#define RECORD struct newest_mnt_ns_info
static STRUCT(a_mount_namespace, UNSIGNED(size), UNSIGNED(nr_mounts), HEXED(mnt_ns_id));
#undef RECORD

static const struct variant namespace_cases[] = {
	CASE_RETURNING(NS_GET_USERNS, RET_FD),
	CASE_RETURNING(NS_GET_PARENT, RET_FD),
	CASE_RETURNING(NS_GET_NSTYPE, RET(as_noted_choice, .constants = &namespace_types)),
	GETS(NS_GET_OWNER_UID, an_owner),
	GETS(NS_GET_MNTNS_ID, a_hex_u64),
	GETS(NS_GET_ID, a_hex_u64),
	CASE_RETURNING(NS_GET_PID_FROM_PIDNS, RET_PID, INT(arg)),
	CASE_RETURNING(NS_GET_TGID_FROM_PIDNS, RET_PID, INT(arg)),
	CASE(NS_GET_PID_IN_PIDNS, PID(arg)),
	CASE(NS_GET_TGID_IN_PIDNS, PID(arg)),
	GETS(NS_MNT_GET_INFO, a_mount_namespace),
	CASE_RETURNING(NS_MNT_GET_NEXT, RET_FD, OUT(arg, a_mount_namespace)),
	CASE_RETURNING(NS_MNT_GET_PREV, RET_FD, OUT(arg, a_mount_namespace)),
};

REQUESTS(namespace_requests, namespace_cases);

static CONSTANTS(parts, "PIDFD_INFO_", PIDFD_INFO_PID, PIDFD_INFO_CREDS, PIDFD_INFO_CGROUPID,
		 PIDFD_INFO_EXIT, PIDFD_INFO_COREDUMP, PIDFD_INFO_SUPPORTED_MASK,
		 PIDFD_INFO_COREDUMP_SIGNAL, PIDFD_INFO_COREDUMP_CODE);
static CONSTANTS(dump_flags, "PIDFD_COREDUMP_", PIDFD_COREDUMPED, PIDFD_COREDUMP_SKIP,
		 PIDFD_COREDUMP_USER, PIDFD_COREDUMP_ROOT);

#define RECORD struct newest_pidfd_info
#define PART(field, type, part, ...) \
	MEMBER(field, type, AFTER, .if_bits = PIDFD_INFO_##part, __VA_ARGS__)
#define ID(field) PART(field, as_uid, CREDS)
static const struct object a_process = {
	MEMBERS(ANY_OF(mask, parts, AGAIN, OPTIONAL), PART(cgroupid, as_unsigned, CGROUPID),
		PART(pid, as_pid, PID), PART(tgid, as_pid, PID), PART(ppid, as_pid, PID), ID(ruid),
		ID(rgid), ID(euid), ID(egid), ID(suid), ID(sgid), ID(fsuid), ID(fsgid),
		PART(exit_code, as_signed, EXIT),
		PART(coredump_mask, as_flags, COREDUMP, .constants = &dump_flags),
		PART(coredump_signal, as_signal, COREDUMP_SIGNAL),
		PART(coredump_code, as_signed, COREDUMP_CODE),
		PART(supported_mask, as_flags, SUPPORTED_MASK, .constants = &parts)),
	.least = PIDFD_INFO_SIZE_VER0};

/* The struct grows, and the request's number holds the size of the caller's. */
SHOW(show_process)
{
	size_t size = _IOC_SIZE(view->args[IOCTL_REQUEST]);
	RECORD before, after;

	if (!view_load_sized(view, MEMORY_BEFORE, value, &a_process, size, &before)) {
		print_address(view, value);
		return;
	}
	put(view, "{mask=");
	print_flags(view, &parts, before.mask);
	if (view_succeeded(view) &&
	    view_load_sized(view, MEMORY_AFTER, value, &a_process, size, &after))
		print_additions(view, &a_process, &before, &after, size);
	else if (view_succeeded(view))
		put(view, ", ...");
	put(view, "}");
}

PLAN(plan_process)
{
	struct operand size = operand_argument(plan, IOCTL_REQUEST);

	size.shift = _IOC_SIZESHIFT;
	size.mask = _IOC_SIZEMASK;
	plan_elements(plan, size, 1, sizeof(RECORD));
	plan->base.when = FETCH_ENTRY;
	plan_elements(plan, size, 1, sizeof(RECORD));
}
#undef RECORD

static POINTER_TYPE(as_process, show_process, plan_process);

#define OPENS(kind) CASE_RETURNING(kind, RET_FD, HEX(arg))
static const struct variant pidfd_cases[] = {
	OPENS(PIDFD_GET_CGROUP_NAMESPACE),
	OPENS(PIDFD_GET_IPC_NAMESPACE),
	OPENS(PIDFD_GET_MNT_NAMESPACE),
	OPENS(PIDFD_GET_NET_NAMESPACE),
	OPENS(PIDFD_GET_PID_NAMESPACE),
	OPENS(PIDFD_GET_PID_FOR_CHILDREN_NAMESPACE),
	OPENS(PIDFD_GET_TIME_NAMESPACE),
	OPENS(PIDFD_GET_TIME_FOR_CHILDREN_NAMESPACE),
	OPENS(PIDFD_GET_USER_NAMESPACE),
	OPENS(PIDFD_GET_UTS_NAMESPACE),
	CASE(PIDFD_GET_INFO & ~IOCSIZE_MASK, ARG(arg, as_process, .flow = FLOW_BOTH)),
};

REQUESTS_MASKED(pidfd_requests, pidfd_cases, ~(uint32_t)IOCSIZE_MASK, undecoded_requests);
