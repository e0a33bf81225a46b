/* Makes every call that strace 6.1 knows with junk in all of its arguments. */
#include "family.h"

#include <stdbool.h>

#define LAST_KNOWN 450

/* These end, copy, block or upset the program, or give another result in each run. */
static const int left_out[] = {
	__NR_exit,	__NR_exit_group,      __NR_clone,	__NR_rt_sigreturn, __NR_sync,
	__NR_setsid,	__NR_restart_syscall, __NR_personality, __NR_brk,
#ifdef __NR_fork
	__NR_fork,	__NR_vfork,	      __NR_pause,	__NR_alarm,
#endif
#ifdef __i386__
	__NR_sigreturn, __NR_sigsuspend,      __NR_nice,	__NR_ssetmask,
#endif
};

static bool is_made(int nr)
{
#ifdef __x86_64__
	/* The calls of uprobes, which kill any other caller, and then a gap. */
	if (nr > __NR_rseq && nr < __NR_pidfd_send_signal)
		return false;
#endif
	for (size_t i = 0; i < COUNT(left_out); i++)
		if (left_out[i] == nr)
			return false;
	return true;
}

int main(void)
{
	/* No pointer among them can be read, and no pid or descriptor exists. */
	static const uint64_t junk[][6] = {
		{0xfacefeedfffffee1, 0xdeadc0defffffed2, 0xbadc0dedfffffec3, 0xdefacedffffffeb4,
		 0xcafebabefffffea5, 0xfeedbeeffffffe96},
		{0xfffffffffffffffe, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX},
		{0x8badf00d70000000, 0x9badf00d00000001, 0xabadf00d00000002, 0xbbadf00d00000003,
		 0xcbadf00d00000004, 0xdbadf00d00000005},
	};

	leave_ipc_namespace();
	become_nobody();
	for (size_t i = 0; i < COUNT(junk); i++)
		for (int nr = 0; nr <= LAST_KNOWN; nr++)
			if (is_made(nr))
				SYS_NUMBER(nr, junk[i][0], junk[i][1], junk[i][2], junk[i][3],
					   junk[i][4], junk[i][5]);
	return 0;
}
