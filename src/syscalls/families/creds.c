/* Users, groups and capabilities. */
#include <linux/capability.h>
#include <linux/limits.h>

#include "syscalls/families.h"

CONSTANTS(capabilities, "CAP_", CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_FOWNER,
	  CAP_FSETID, CAP_KILL, CAP_SETGID, CAP_SETUID, CAP_SETPCAP, CAP_LINUX_IMMUTABLE,
	  CAP_NET_BIND_SERVICE, CAP_NET_BROADCAST, CAP_NET_ADMIN, CAP_NET_RAW, CAP_IPC_LOCK,
	  CAP_IPC_OWNER, CAP_SYS_MODULE, CAP_SYS_RAWIO, CAP_SYS_CHROOT, CAP_SYS_PTRACE,
	  CAP_SYS_PACCT, CAP_SYS_ADMIN, CAP_SYS_BOOT, CAP_SYS_NICE, CAP_SYS_RESOURCE, CAP_SYS_TIME,
	  CAP_SYS_TTY_CONFIG, CAP_MKNOD, CAP_LEASE, CAP_AUDIT_WRITE, CAP_AUDIT_CONTROL, CAP_SETFCAP,
	  CAP_MAC_OVERRIDE, CAP_MAC_ADMIN, CAP_SYSLOG, CAP_WAKE_ALARM, CAP_BLOCK_SUSPEND,
	  CAP_AUDIT_READ, CAP_PERFMON, CAP_BPF, CAP_CHECKPOINT_RESTORE);
static CONSTANTS(versions, "_LINUX_CAPABILITY_VERSION_", _LINUX_CAPABILITY_VERSION_1,
		 _LINUX_CAPABILITY_VERSION_2, _LINUX_CAPABILITY_VERSION_3);

/* One 32-bit word of a set, whose lowest bit is the capability first. */
static void print_word(struct view *view, uint32_t word, unsigned first)
{
	size_t start = view->out->len;
	uint32_t rest = word;

	for (unsigned bit = 0; bit < 32 && first + bit < capabilities.count; bit++) {
		if (!(word >> bit & 1))
			continue;
		put(view, rest == word ? "1<<" : "|1<<");
		constant_put_name(view->out, &capabilities, first + bit);
		rest &= ~(1U << bit);
	}
	if (rest || !word)
		print_hex(view, rest == word ? "" : "|", rest);
	if (rest != word)
		constant_restyle(view->out, start, view->style->constants, word, text_hex);
}

static void print_capabilities(struct view *view, const char *label, uint32_t low, uint32_t high)
{
	put(view, label);
	if (low || !high)
		print_word(view, low, 0);
	put(view, low && high ? "|" : "");
	if (high)
		print_word(view, high, 32);
}

SHOW(show_sets)
{
	struct __user_cap_header_struct header;
	struct __user_cap_data_struct sets[2] = {0};

	if (!view_peek(view, MEMORY_BEFORE, view->args[0], &header, sizeof(header))) {
		print_address(view, value);
		return;
	}
	if (!view_read(view, value, sets,
		       header.version == _LINUX_CAPABILITY_VERSION_2 ||
				       header.version == _LINUX_CAPABILITY_VERSION_3
			       ? sizeof(sets)
			       : sizeof(sets[0])))
		return;
	print_capabilities(view, "{effective=", sets[0].effective, sets[1].effective);
	print_capabilities(view, ", permitted=", sets[0].permitted, sets[1].permitted);
	print_capabilities(view, ", inheritable=", sets[0].inheritable, sets[1].inheritable);
	put(view, "}");
}

PLAN(plan_sets)
{
	plan_bytes(plan, 2 * sizeof(struct __user_cap_data_struct));
}

/* With a size of 0 the call only counts. */
SHOW(show_groups)
{
	if ((int)view->args[0] || !view->call->ret)
		print_array(view, &a_uid, value, (uint64_t)view->call->ret);
	else
		print_address(view, value);
}

PLAN(plan_groups)
{
	as_array.plan(plan, &(struct item){.object = &a_uid, .length = LENGTH_RESULT});
}

SHOW(show_new_groups)
{
	if ((uint32_t)view->args[0] > NGROUPS_MAX)
		print_address(view, value);
	else
		as_array.print(view, item, value);
}

PLAN(plan_new_groups)
{
	as_array.plan(plan, item);
}

static POINTER_TYPE(as_new_groups, show_new_groups, plan_new_groups);
static POINTER_TYPE(as_sets, show_sets, plan_sets);
static POINTER_TYPE(as_groups, show_groups, plan_groups);

#define RECORD struct __user_cap_header_struct
static STRUCT(a_header, ONE_OF(version, versions), MEMBER(pid, as_pid));
#undef RECORD

#define HEADER IN(hdrp, a_header, .flow = FLOW_REWRITTEN)

static const struct row rows[] = {
	CALL(getuid, CREDS | PURE, RET_INT),
	CALL(geteuid, CREDS | PURE, RET_INT),
	CALL(getgid, CREDS | PURE, RET_INT),
	CALL(getegid, CREDS | PURE, RET_INT),
	CALL(setuid, CREDS | SHORT_IDS, RET_INT, UID(uid)),
	CALL(setgid, CREDS | SHORT_IDS, RET_INT, UID(gid)),
	CALL(setfsuid, CREDS | SHORT_IDS, RET_INT, UID(fsuid)),
	CALL(setfsgid, CREDS | SHORT_IDS, RET_INT, UID(fsgid)),
	CALL(setreuid, CREDS | SHORT_IDS, RET_INT, UID(ruid), UID(euid)),
	CALL(setregid, CREDS | SHORT_IDS, RET_INT, UID(rgid), UID(egid)),
	CALL(setresuid, CREDS | SHORT_IDS, RET_INT, UID(ruid), UID(euid), UID(suid)),
	CALL(setresgid, CREDS | SHORT_IDS, RET_INT, UID(rgid), UID(egid), UID(sgid)),
	CALL(getresuid, CREDS | SHORT_IDS, RET_INT, OUT(ruid, a_uid), OUT(euid, a_uid),
	     OUT(suid, a_uid)),
	CALL(getresgid, CREDS | SHORT_IDS, RET_INT, OUT(rgid, a_uid), OUT(egid, a_uid),
	     OUT(sgid, a_uid)),
	CALL(getgroups, CREDS | SHORT_IDS, RET_INT, INT(size),
	     ARG(list, as_groups, .flow = FLOW_OUT)),
	CALL(setgroups, CREDS | SHORT_IDS, RET_INT, INT(size),
	     ARG(list, as_new_groups, .object = &a_uid)),
	CALL(capget, CREDS, RET_INT, HEADER, ARG(datap, as_sets, .flow = FLOW_OUT)),
	CALL(capset, CREDS, RET_INT, HEADER, ARG(datap, as_sets)),
	LIKE(getuid32, getuid),
	LIKE(geteuid32, geteuid),
	LIKE(getgid32, getgid),
	LIKE(getegid32, getegid),
	LIKE_BUT(setuid32, setuid, SHORT_IDS),
	LIKE_BUT(setgid32, setgid, SHORT_IDS),
	LIKE_BUT(setfsuid32, setfsuid, SHORT_IDS),
	LIKE_BUT(setfsgid32, setfsgid, SHORT_IDS),
	LIKE_BUT(setreuid32, setreuid, SHORT_IDS),
	LIKE_BUT(setregid32, setregid, SHORT_IDS),
	LIKE_BUT(setresuid32, setresuid, SHORT_IDS),
	LIKE_BUT(setresgid32, setresgid, SHORT_IDS),
	LIKE_BUT(getresuid32, getresuid, SHORT_IDS),
	LIKE_BUT(getresgid32, getresgid, SHORT_IDS),
	LIKE_BUT(getgroups32, getgroups, SHORT_IDS),
	LIKE_BUT(setgroups32, setgroups, SHORT_IDS),
};

FAMILY(creds_family, rows);
