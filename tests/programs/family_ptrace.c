/*
 * Every request of ptrace, on a process that does not exist. With an argument it traces a child of
 * its own instead, which it cannot do under strace -f.
 */
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/ptrace.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "family.h"

#define NO_PID 0x7ffffffe
#define ROOM 1024
/* strace names a 32-bit program's offsets in struct user as if it had 64 bits. */
#define NAMES_AGREE (sizeof(long) == 8)

static void refused(void)
{
	for (unsigned long request = 1; request <= PTRACE_GET_RSEQ_CONFIGURATION; request++) {
		if (request == 35)
			request = PTRACE_SETOPTIONS;
		SYS(ptrace, request, JUNK(NO_PID));
		if (!NAMES_AGREE && (request == PTRACE_PEEKUSR || request == PTRACE_POKEUSR))
			continue;
		SYS(ptrace, request, NO_PID, 0, 0);
		SYS(ptrace, request, -1, 8, SIGTERM);
		SYS(ptrace, request, NO_PID, 1, fill(at_edge(ROOM), ROOM));
	}
	SYS(ptrace, WILD, NO_PID);
	SYS(ptrace, JUNK(PTRACE_CONT), NO_PID);
	SYS(ptrace, PTRACE_CONT, NO_PID, 0, JUNK(SIGTERM));
	SYS(ptrace, PTRACE_SEIZE, NO_PID, 0, PTRACE_O_MASK);
	for (unsigned long offset = 0; NAMES_AGREE && offset < 940; offset += 4)
		SYS(ptrace, PTRACE_PEEKUSR, NO_PID, offset, NULL);
	for (unsigned long set = 0; set < 8; set++)
		SYS(ptrace, PTRACE_GETREGSET, NO_PID, set, EDGE(struct iovec, NULL, set));
	SYS(ptrace, PTRACE_GETREGSET, NO_PID, NT_X86_XSTATE, EDGE(struct iovec, at_edge(8), 8));
	SYS(ptrace, PTRACE_GETREGSET, NO_PID, JUNK(NT_PRSTATUS), NULL);
	SYS(ptrace, PTRACE_SETSIGMASK, NO_PID, 8, EDGE(uint64_t, 0x4002));
	SYS(ptrace, PTRACE_SETSIGINFO, NO_PID, 0, EDGE(siginfo_t, .si_signo = SIGHUP));
	SYS(ptrace, PTRACE_PEEKSIGINFO, NO_PID, EDGE(struct ptrace_peeksiginfo_args, -1, -1, -1));
	SYS(ptrace, PTRACE_SECCOMP_GET_METADATA, NO_PID, 16, EDGE(struct seccomp_metadata, 1, 2));
}

static void register_sets(pid_t pid)
{
	static const size_t sizes[] = {0,   4,	 8,   12,  16,	28,  32,  40,
				       108, 160, 168, 416, 424, 512, ROOM};

	for (size_t i = 0; i < COUNT(sizes); i++) {
		for (int set = NT_PRSTATUS; set <= NT_PRPSINFO; set++) {
			struct iovec *area = EDGE(struct iovec, at_edge(sizes[i]), sizes[i]);

			SYS(ptrace, PTRACE_SETREGSET, NO_PID, set,
			    EDGE(struct iovec, fill(at_edge(sizes[i]), sizes[i]), sizes[i]));
			if (pid && !SYS(ptrace, PTRACE_GETREGSET, pid, set, area))
				SYS(ptrace, PTRACE_SETREGSET, pid, set, area);
		}
	}
}

static void be_traced(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, __NR_chdir, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_TRACE | 7),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	uint64_t held = 1 << (SIGUSR1 - 1) | 1 << (SIGUSR2 - 1);

	SYS(rt_sigprocmask, SIG_BLOCK, &held, NULL, sizeof(held));
	SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
	SYS(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	SYS(seccomp, SECCOMP_SET_MODE_FILTER, 0, (&(struct sock_fprog){COUNT(code), code}));
	SYS(ptrace, PTRACE_TRACEME);
	kill(getpid(), SIGUSR1);
	kill(getpid(), SIGUSR2);
	kill(getpid(), SIGSTOP);
	SYS(chdir, NULL);
	SYS(umask, 0);
	_exit(0);
}

static void look(pid_t pid)
{
	long *word = EDGE(long, 0x1234);

	SYS(ptrace, PTRACE_POKEDATA, pid, &pid, WILD);
	SYS(ptrace, PTRACE_PEEKDATA, pid, &pid, word);
	SYS(ptrace, PTRACE_PEEKTEXT, pid, &pid, word);
	SYS(ptrace, PTRACE_PEEKUSR, pid, 0, word);
	SYS(ptrace, PTRACE_GETEVENTMSG, pid, 0, word);
	SYS(ptrace, PTRACE_GETSIGINFO, pid, 0, at_edge(sizeof(siginfo_t)));
	SYS(ptrace, PTRACE_GETSIGMASK, pid, 8, at_edge(8));
	for (int count = 0; count < 4; count++)
		SYS(ptrace, PTRACE_PEEKSIGINFO, pid,
		    EDGE(struct ptrace_peeksiginfo_args, 0, PTRACE_PEEKSIGINFO_SHARED, count),
		    at_edge(2 * sizeof(siginfo_t)));
	SYS(ptrace, PTRACE_SECCOMP_GET_FILTER, pid, 0, NULL);
	SYS(ptrace, PTRACE_SECCOMP_GET_FILTER, pid, 0, at_edge(4 * sizeof(struct sock_filter)));
	for (size_t size = 4; size <= 24; size += 4)
		SYS(ptrace, PTRACE_SECCOMP_GET_METADATA, pid, size, at_edge(size));
	SYS(ptrace, PTRACE_GET_RSEQ_CONFIGURATION, pid, 24, at_edge(24));
#ifdef PTRACE_GETREGS
	void *area = at_edge(ROOM);

	SYS(ptrace, PTRACE_GETREGS, pid, 0, area);
	SYS(ptrace, PTRACE_SETREGS, pid, 0, area);
	SYS(ptrace, PTRACE_GETFPREGS, pid, 0, area);
	SYS(ptrace, PTRACE_SETFPREGS, pid, 0, area);
	SYS(ptrace, PTRACE_GETFPXREGS, pid, 0, area);
	SYS(ptrace, PTRACE_GET_THREAD_AREA, pid, 12, area);
	SYS(ptrace, PTRACE_SET_THREAD_AREA, pid, 12, area);
#endif
}

/* The stops are at the entry of chdir, at its filter and at its exit, and then in umask. */
static void step(pid_t pid)
{
	static const size_t sizes[] = {0, 1, 7, 8, 16, 24, 31, 32, 33, 40, 79, 80, 84, 88, ROOM};

	SYS(ptrace, PTRACE_SETOPTIONS, pid, 0, PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACESECCOMP);
	for (int stop = 0; stop < 6; stop++) {
		for (size_t i = 0; i < COUNT(sizes); i++)
			SYS(ptrace, PTRACE_GET_SYSCALL_INFO, pid, sizes[i], at_edge(sizes[i]));
		SYS(ptrace, PTRACE_SYSCALL, pid, 0, 0);
		waitpid(pid, NULL, 0);
	}
}

int main(int argc, char **argv)
{
	pid_t pid = argc > 1 ? fork() : 0;

	(void)argv;
	if (argc > 1 && !pid)
		be_traced();
	if (argc == 1) {
		refused();
		register_sets(0);
		return 0;
	}
	if (pid < 0 || waitpid(pid, NULL, 0) != pid)
		return 1;
	look(pid);
	register_sets(pid);
	step(pid);
	return SYS(ptrace, PTRACE_KILL, pid) && waitpid(pid, NULL, 0) != pid;
}
