/* Every kind of siginfo, and the calls about signals in their old and new forms. */
#include "family.h"

#include <signal.h>

#define NO_PID 0x7ffffff0
#define SET_SIZE sizeof(uint64_t)
#define RESTORER 0x04000000

struct action {
	unsigned long handler, flags, restorer;
	uint32_t mask[2];
};

static void send_to_nobody(int signal, int code, int error)
{
	siginfo_t *info = fill(at_edge(sizeof(*info)), sizeof(*info));

	info->si_signo = signal;
	info->si_code = code;
	info->si_errno = error;
	SYS(rt_sigqueueinfo, NO_PID, signal, info);
	*info = (siginfo_t){.si_signo = signal, .si_code = code};
	SYS(rt_tgsigqueueinfo, NO_PID, JUNK(NO_PID), signal, info);
}

static void causes(void)
{
	static const int signals[] = {SIGILL,  SIGTRAP, SIGBUS, SIGFPE,	 SIGSEGV,
				      SIGCHLD, SIGIO,	SIGSYS, SIGPROF, SIGUSR1};

	for (size_t i = 0; i < COUNT(signals); i++) {
		for (int code = 1; code < 16; code++)
			send_to_nobody(signals[i], code, 0);
		send_to_nobody(signals[i], SI_KERNEL, 0);
		send_to_nobody(signals[i], SI_USER, 2);
	}
	for (int code = -8; code < 0; code++)
		send_to_nobody(SIGRTMAX, code, 4000);
	send_to_nobody(99, SI_ASYNCNL, -1);
	send_to_nobody(0, 0, 0);
	SYS(pidfd_send_signal, -1, SIGHUP, unreadable(), 0);
}

static void refused_calls(void)
{
	static const uint32_t machines[] = {0xc000003e, 0x40000003, 0xc00000b7, 0x40000028, 8};

	for (size_t i = 0; i < COUNT(machines); i++) {
		siginfo_t *info = EDGE(siginfo_t, .si_signo = SIGSYS, .si_code = 1);

		info->si_arch = machines[i];
		info->si_syscall = 20;
		SYS(rt_sigqueueinfo, NO_PID, SIGSYS, info);
	}
}

static void handle(int signal)
{
	(void)signal;
}

static void handle_with_info(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
}

static void deliveries(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGHUP);
	sigaddset(&blocked, SIGRTMAX);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL);
	sigaction(SIGUSR2,
		  &(struct sigaction){.sa_sigaction = handle_with_info, .sa_flags = SA_SIGINFO},
		  NULL);
	kill(getpid(), SIGUSR1);
	sigqueue(getpid(), SIGUSR2, (union sigval){.sival_int = 5});
	raise(SIGHUP);
	for (size_t size = 0; size <= SET_SIZE + 1; size++)
		SYS(rt_sigpending, at_edge(size), size);
	SYS(rt_sigtimedwait, &blocked, at_edge(sizeof(siginfo_t)), EDGE(struct time, 1, 2),
	    SET_SIZE);
	SYS(rt_sigtimedwait, &blocked, at_edge(sizeof(siginfo_t)), EDGE(struct time, 0, 2),
	    SET_SIZE);
	SYS(rt_sigtimedwait, &blocked, NULL, EDGE(struct time, 0, 2), SET_SIZE);
}

static void actions(void)
{
	/* strace reads a larger struct than the kernel does, so these are not at an edge. */
	struct action *old = at_edge(2 * sizeof(sigset_t));

	SYS(rt_sigaction, JUNK(SIGURG), (&(struct action){WILD, WILD, WILD, {1, 1U << 31}}), old,
	    SET_SIZE);
	SYS(rt_sigaction, SIGURG, (&(struct action){-1UL, RESTORER, 0, {-2U, -1U}}), old, SET_SIZE);
	SYS(rt_sigaction, 0, (&(struct action){1, -1UL, 0, {0}}), old, SET_SIZE);
	SYS(rt_sigaction, SIGURG, (&(struct action){0, 0x800, 0, {3, 3}}), old, 4);
	for (size_t size = 0; size <= 2 * SET_SIZE; size += 4)
		SYS(rt_sigprocmask, JUNK(SIG_BLOCK), EDGE(uint64_t, 0x100000002), at_edge(SET_SIZE),
		    size);
	SYS(sigaltstack, EDGE(stack_t, (void *)WILD, -1, WILD), NULL);
	SYS(sigaltstack, NULL, at_edge(sizeof(stack_t)));
	SYS(signalfd4, -2, EDGE(uint64_t, 3), SET_SIZE, -1);
}

#ifdef __NR_sigaction
static void old_calls(void)
{
	struct old_action {
		unsigned long handler, mask, flags, restorer;
	} *old = at_edge(sizeof(*old));

	SYS(sigaction, SIGURG, EDGE(struct old_action, WILD, 6, RESTORER | SA_RESTART, WILD), old);
	SYS(sigaction, SIGURG, EDGE(struct old_action, 1, -2UL, 0, 0), old);
	SYS(signal, SIGURG, SIG_DFL);
	SYS(signal, SIGURG, WILD);
	SYS(signal, SIGURG, SIG_IGN);
	SYS(signal, SIGKILL, SIG_ERR);
	SYS(sigprocmask, SIG_SETMASK, EDGE(long, -2), at_edge(sizeof(long)));
	SYS(sigprocmask, 7, EDGE(long, 1), unreadable());
	raise(SIGUSR1);
	SYS(sigpending, at_edge(sizeof(long)));
	SYS(sigsuspend, 0, 0, 5);
	SYS(ssetmask, 6);
	SYS(sgetmask);
}
#endif

int main(void)
{
	causes();
	refused_calls();
	deliveries();
	actions();
#ifdef __NR_sigaction
	old_calls();
#endif
	return 0;
}
