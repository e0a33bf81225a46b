/* The machine, its segments, a process's limits and its ids. Without rights, so nothing changes. */
#include "family.h"

#include <linux/capability.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#if defined(__x86_64__) || defined(__i386__)
#include <asm/ldt.h>
#endif

#define NO_PID 0x7ffffff0
#define ROOM 512

struct limit {
	unsigned long current, most;
};
struct wide_limit {
	uint64_t current, most;
};

#ifdef __NR_modify_ldt
static void segments(void)
{
	struct user_desc *segment = EDGE(struct user_desc, .entry_number = 1, .base_addr = 0x1000,
					 .limit = 0xfffff, .seg_32bit = 1, .useable = 1);
	struct user_desc *junk = fill(at_edge(sizeof(*junk)), sizeof(*junk));

	SYS(modify_ldt, JUNK(1), segment, sizeof(*segment));
	SYS(modify_ldt, 0x11, junk, sizeof(*junk));
	SYS(modify_ldt, 0, at_edge(sizeof(*junk)), sizeof(*junk));
	SYS(modify_ldt, 1, segment, 3);
	SYS(modify_ldt, 1, unreadable(), sizeof(*junk));
	SYS(modify_ldt, 7, NULL, 0);
	segment->entry_number = -1U;
	SYS(set_thread_area, segment);
	SYS(get_thread_area, EDGE(struct user_desc, .entry_number = segment->entry_number));
	SYS(set_thread_area, junk);
	SYS(get_thread_area, junk);
	SYS(get_thread_area, EDGE(int, 12));
	SYS(get_thread_area, NULL);
}
#endif

static void kernel(void)
{
	struct kexec_segment *parts = fill(at_edge(2 * sizeof(*parts)), 2 * sizeof(*parts));

	for (int action = -1; action < 12; action++)
		SYS(syslog, JUNK(action), NULL, action == 8 ? JUNK(3) : JUNK(-1));
	for (int level = 0; level < 10; level++)
		SYS(syslog, 8, unreadable(), level);
	for (unsigned long count = 0; count < 20; count += count < 3 ? 1 : 14)
		SYS(kexec_load, WILD, count, parts, KEXEC_ON_CRASH);
	for (unsigned long machine = 0; machine < 260; machine += machine == 63 ? 120 : 1)
		SYS(kexec_load, 0, 0, NULL, machine << 16);
	SYS(reboot, LINUX_REBOOT_MAGIC1, LINUX_REBOOT_MAGIC2C, LINUX_REBOOT_CMD_RESTART2, "why");
	SYS(reboot, LINUX_REBOOT_MAGIC2, LINUX_REBOOT_MAGIC1, 0);
	SYS(delete_module, "none", -1);
	SYS(sethostname, "name", 3);
	SYS(sysinfo, at_edge(ROOM));
	SYS(uname, at_edge(ROOM));
#ifdef __NR_olduname
	SYS(olduname, at_edge(5 * 65));
	SYS(oldolduname, at_edge(5 * 9));
#endif
}

static void personalities(void)
{
	long before = SYS(personality, JUNK(-1));

	for (unsigned long type = 0; type < 18; type++)
		SYS(personality, type | 1UL << (type + 12));
	SYS(personality, 0x4000000 | 0x100000 | 1);
	SYS(personality, before);
}

static void limits(void)
{
	SYS(getrlimit, JUNK(0), at_edge(sizeof(struct limit)));
	SYS(setrlimit, 99, EDGE(struct limit, 2048, -1UL));
	SYS(setrlimit, 99, EDGE(struct limit, 0x7fffffff, WILD));
	SYS(prlimit64, NO_PID, 15, EDGE(struct wide_limit, 0xffffffff, -1ULL), NULL);
#ifdef __NR_ugetrlimit
	SYS(ugetrlimit, 0, at_edge(sizeof(struct limit)));
#endif
	for (int policy = 0; policy < 8; policy++)
		SYS(sched_setscheduler, NO_PID, JUNK(policy), EDGE(int, -1));
	for (int class = 0; class < 5; class ++)
		SYS(ioprio_set, class, NO_PID, class << 13 | 9);
	SYS(ioprio_get, 1, 0);
	SYS(sched_rr_get_interval, NO_PID, at_edge(ROOM));
}

static void ids(void)
{
	uint32_t *groups = fill(at_edge(8), 8);

	SYS(getresuid, at_edge(4), at_edge(4), at_edge(4));
	SYS(setresgid, 0xffff, 0x1ffff, -1);
	SYS(getgroups, 2, groups);
	for (int count = -1; count < 6; count++)
		SYS(setgroups, count, groups);
	SYS(setgroups, 1, EDGE(int, -1));
#ifdef __NR_setgroups32
	SYS(getresgid32, at_edge(4), at_edge(4), at_edge(4));
	SYS(setresgid32, 0xffff, 0x1ffff, -1);
	SYS(setgroups32, 2, groups);
#endif
	SYS(capget, EDGE(struct __user_cap_header_struct, 7, 0), at_edge(ROOM));
	SYS(capset, EDGE(struct __user_cap_header_struct, _LINUX_CAPABILITY_VERSION_1, 0),
	    fill(at_edge(12), 12));
	SYS(capset, EDGE(struct __user_cap_header_struct, _LINUX_CAPABILITY_VERSION_3, 0),
	    fill(at_edge(24), 24));
	SYS(capset, EDGE(struct __user_cap_header_struct, 7, 0), fill(at_edge(24), 24));
}

static void programs(void)
{
	char **words = at_edge(2 * sizeof(char *));

	words[0] = "first";
	words[1] = unreadable();
	SYS(execve, "", words, words);
	words[1] = NULL;
	SYS(execveat, -1, "", words, words + 1, -1);
	SYS(execve, NULL, NULL, unreadable());
}

int main(void)
{
	become_nobody();
#ifdef __NR_modify_ldt
	segments();
#endif
	kernel();
	personalities();
	limits();
	ids();
	programs();
	return 0;
}
