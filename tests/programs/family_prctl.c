/* Every option of prctl and arch_prctl. What they change is this process's own. */
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#if defined(__x86_64__) || defined(__i386__)
#include <asm/prctl.h>
#endif

#include "family.h"

#define NO_PID 0x7ffffffe

/* With a small argument, these would take away what the rest of the program needs. */
static bool is_disabling(unsigned long option)
{
	return option == PR_SET_SECCOMP || option == PR_SET_TSC || option == PR_SCHED_CORE ||
	       option == PR_SET_SYSCALL_USER_DISPATCH || option == PR_SET_TAGGED_ADDR_CTRL ||
	       option == PR_PAC_RESET_KEYS || option == PR_PAC_SET_ENABLED_KEYS;
}

static void each_value(unsigned long option)
{
	SYS(prctl, JUNK(option));
	SYS(prctl, option, JUNK(0x7f), JUNK(3), JUNK(4), JUNK(5));
	for (unsigned long value = 0; !is_disabling(option) && value < 5; value++) {
		SYS(prctl, option, value, 0, 0, 0);
		SYS(prctl, option, value, value + 1, 2, 3);
	}
}

static void outputs(void)
{
	static const int options[] = {PR_GET_PDEATHSIG,	     PR_GET_UNALIGN, PR_GET_FPEMU,
				      PR_GET_FPEXC,	     PR_GET_ENDIAN,  PR_GET_TSC,
				      PR_GET_CHILD_SUBREAPER};

	SYS(prctl, PR_SET_PDEATHSIG, SIGUSR1);
	for (size_t i = 0; i < COUNT(options); i++) {
		SYS(prctl, options[i], at_edge(sizeof(int)));
		SYS(prctl, options[i], unreadable());
	}
	SYS(set_tid_address, 0x1234);
	SYS(prctl, PR_GET_TID_ADDRESS, at_edge(sizeof(uint64_t)));
	SYS(set_tid_address, 0);
	SYS(prctl, PR_GET_TID_ADDRESS, at_edge(sizeof(uint64_t)));
}

static void names(void)
{
	static const char letters[] = "0123456789abcdefghijk";

	for (size_t length = 0; length < sizeof(letters); length += length < 13 ? 13 : 1) {
		char *name = at_edge(length + 1);

		SYS(prctl, PR_SET_NAME, memcpy(name, letters, length));
		SYS(prctl, PR_GET_NAME, at_edge(16));
		SYS(prctl, PR_SET_NAME, copy_to_edge(letters, length));
	}
	SYS(prctl, PR_SET_NAME, "\1\"\n\377");
	SYS(prctl, PR_GET_NAME, at_edge(15));
	SYS(prctl, PR_SET_VMA, PR_SET_VMA_ANON_NAME, 0x1001, 4096, EDGE_STRING("a name"));
	SYS(prctl, PR_SET_VMA, PR_SET_VMA_ANON_NAME, 0, WILD, unreadable());
	SYS(prctl, PR_SET_VMA, PR_SET_VMA_ANON_NAME, 1, 0, fill(at_edge(100), 99));
}

static void settings(void)
{
	static const int with_flags[] = {PR_SET_UNALIGN, PR_SET_SECUREBITS, PR_SET_FP_MODE,
					 PR_SVE_SET_VL,	 PR_SME_SET_VL,	    PR_SET_FPEXC};
	static const unsigned long words[] = {0xff, 0x100, 0x20010, 0x60020, 0x80000, -1UL};

	for (size_t i = 0; i < COUNT(words); i++) {
		for (size_t j = 0; j < COUNT(with_flags); j++)
			SYS(prctl, with_flags[j], words[i]);
		SYS(prctl, PR_SET_TAGGED_ADDR_CTRL, words[i]);
		SYS(prctl, PR_PAC_RESET_KEYS, words[i]);
		SYS(prctl, PR_PAC_SET_ENABLED_KEYS, words[i], words[i] + 1);
		SYS(prctl, PR_SET_PTRACER, words[i] | 0x10000000);
		SYS(prctl, PR_SET_TIMERSLACK, words[i]);
		SYS(prctl, PR_SET_PDEATHSIG, words[i]);
	}
	for (unsigned long value = 0; value < 18; value++) {
		SYS(prctl, PR_SET_MM, value, 0, 1, 2);
		SYS(prctl, PR_SET_SPECULATION_CTRL, value % 3, value, 1, 1);
		SYS(prctl, PR_SCHED_CORE, value % 5, NO_PID, value % 4, value % 2 * WILD);
		SYS(prctl, PR_SET_TAGGED_ADDR_CTRL, value);
		SYS(prctl, PR_PAC_RESET_KEYS, value);
	}
	for (unsigned long value = 0; value < 3; value++) {
		SYS(prctl, PR_SET_SYSCALL_USER_DISPATCH, value * value, WILD, WILD, value);
		SYS(prctl, PR_GET_SPECULATION_CTRL, value, 0, 0, 0);
	}
	SYS(prctl, PR_SET_PTRACER, JUNK(-1));
	SYS(prctl, PR_SET_PDEATHSIG, JUNK(SIGHUP));
	SYS(prctl, PR_SET_TSC, JUNK(PR_TSC_ENABLE));
	SYS(prctl, PR_SCHED_CORE, PR_SCHED_CORE_GET, 0, PR_SCHED_CORE_SCOPE_THREAD, at_edge(8));
	SYS(prctl, PR_SCHED_CORE, JUNK(PR_SCHED_CORE_GET), JUNK(NO_PID), JUNK(1), at_edge(8));
	SYS(prctl, PR_CAPBSET_READ, JUNK(CAP_KILL));
	SYS(prctl, PR_CAP_AMBIENT, PR_CAP_AMBIENT_IS_SET, JUNK(CAP_KILL), 0, 0);
	SYS(prctl, PR_CAP_AMBIENT, JUNK(PR_CAP_AMBIENT_IS_SET), CAP_KILL, 0, 0);
	SYS(prctl, PR_MCE_KILL, PR_MCE_KILL_SET, PR_MCE_KILL_EARLY, 0, 0);
	SYS(prctl, PR_MCE_KILL, PR_MCE_KILL_SET, WILD, 0, 0);
	SYS(prctl, PR_MCE_KILL_GET, 0, 0, 0, 0);
}

static void filters(void)
{
	struct sock_filter *allow = EDGE(struct sock_filter, BPF_RET, 0, 0, SECCOMP_RET_ALLOW);

	SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_DISABLED);
	SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL);
	SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, unreadable());
	SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, EDGE(struct sock_fprog, 1, allow)))
		return;
	/* Under a filter, the strict mode is refused. */
	SYS(prctl, PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
	SYS(prctl, PR_GET_SECCOMP);
}

static void processor(void)
{
#ifdef ARCH_GET_FS
	static const int codes[] = {ARCH_GET_FS, ARCH_GET_GS, ARCH_GET_XCOMP_SUPP,
				    ARCH_GET_XCOMP_PERM, ARCH_GET_XCOMP_GUEST_PERM};

	for (size_t i = 0; i < COUNT(codes); i++) {
		SYS(arch_prctl, JUNK(codes[i]), at_edge(sizeof(uint64_t)));
		SYS(arch_prctl, codes[i], unreadable());
		SYS(arch_prctl, codes[i], NULL);
	}
	for (unsigned long feature = 0; feature < 21; feature++)
		SYS(arch_prctl, feature % 2 ? ARCH_REQ_XCOMP_PERM : ARCH_REQ_XCOMP_GUEST_PERM,
		    feature);
	SYS(arch_prctl, ARCH_REQ_XCOMP_PERM);
	SYS(arch_prctl, ARCH_SET_FS);
	SYS(arch_prctl, ARCH_SET_GS, 0);
	SYS(arch_prctl, ARCH_GET_CPUID);
	SYS(arch_prctl, ARCH_SET_CPUID, 1);
	SYS(arch_prctl, ARCH_MAP_VDSO_X32);
	SYS(arch_prctl, ARCH_MAP_VDSO_32, 0);
	SYS(arch_prctl, ARCH_MAP_VDSO_64, 1);
	SYS(arch_prctl, 0, 0);
	SYS(arch_prctl, 0x3001);
	SYS(arch_prctl, WILD);
#endif
}

int main(void)
{
	SYS(prctl, PR_SET_SECUREBITS, 0x10);
	SYS(prctl, PR_GET_SECUREBITS);
	become_nobody();
	outputs();
	names();
	processor();
	settings();
	for (unsigned long option = 0; option <= PR_SME_GET_VL; option++)
		each_value(option);
	each_value(PR_SET_VMA);
	each_value(0xdeadbeef);
	filters();
	return 0;
}
