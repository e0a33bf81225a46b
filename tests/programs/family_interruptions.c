/* Signals that the kernel sends, calls that they interrupt, and the ways in which children end. */
#include "family.h"

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

static sigjmp_buf before_fault;

static void leave(int signal)
{
	siglongjmp(before_fault, signal);
}

static void handle(int signal)
{
	(void)signal;
}

static void faults(void)
{
	signal(SIGSEGV, leave);
	signal(SIGBUS, leave);
	if (!sigsetjmp(before_fault, 1))
		*(volatile char *)unreadable() = 1;
	if (!sigsetjmp(before_fault, 1))
		*(volatile char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, memfd_create("empty", 0),
				       0) = 1;
}

static void readiness(void)
{
	int ends[2];

	signal(SIGIO, handle);
	signal(SIGRTMIN, handle);
	if (pipe(ends))
		abort();
	fcntl(ends[0], F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_PID, getpid()});
	fcntl(ends[0], F_SETFL, O_ASYNC);
	SYS(write, ends[1], "1", 1);
	fcntl(ends[0], F_SETSIG, SIGIO);
	SYS(write, ends[1], "2", 1);
	fcntl(ends[0], F_SETFL, 0);
}

/* Signals stay blocked but for the calls that they are to interrupt. */
static void timers(void)
{
	struct sigevent event = {.sigev_signo = SIGALRM, .sigev_value.sival_int = 7};
	timer_t timer;
	sigset_t all, none;

	sigfillset(&all);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &all, NULL);
	signal(SIGALRM, handle);
	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
	SYS(ppoll, NULL, 0, NULL, &none, sizeof(uint64_t));
	setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1}, NULL);
	SYS(rt_sigsuspend, &none, sizeof(uint64_t));
}

static pid_t child(int signal)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	raise(signal);
	_exit(200);
}

static void children(void)
{
	siginfo_t *info = at_edge(sizeof(*info));
	int *status = at_edge(sizeof(*status));

	SYS(wait4, child(0), status, __WALL, NULL);
	SYS(wait4, child(SIGRTMAX), status, 0, NULL);
	child(SIGUSR1);
	SYS(waitid, P_ALL, 0, info, WEXITED | WNOWAIT, at_edge(sizeof(struct rusage)));
	SYS(waitid, P_PGID, 0, info, WSTOPPED | WEXITED, NULL);
	SYS(waitid, P_ALL, 0, info, WEXITED | WNOHANG, unreadable());
#ifdef __NR_waitpid
	SYS(waitpid, child(0), status, 0);
#endif
}

int main(void)
{
	faults();
	readiness();
	timers();
	children();
	return 0;
}
