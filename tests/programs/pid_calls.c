/* Passes and gets process ids in every way, first where it started and then in a pid namespace. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/kcmp.h>
#include <linux/prctl.h>
#include <linux/ptrace.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "family.h"

#define IOPRIO_WHO_PROCESS 1
#define IOPRIO_WHO_PGRP 2

static void signals(pid_t pid)
{
	siginfo_t info = {.si_signo = SIGUSR1, .si_code = SI_QUEUE};

	info.si_pid = pid;
	SYS(kill, pid, 0);
	SYS(kill, -pid, 0);
	SYS(tkill, pid, 0);
	SYS(tgkill, pid, pid, 0);
	SYS(rt_sigqueueinfo, pid, 0, &info);
	SYS(rt_tgsigqueueinfo, pid, pid, 0, &info);
	SYS(timer_create, -1,
	    (&(struct sigevent){.sigev_notify = SIGEV_THREAD_ID, ._sigev_un._tid = pid}), NULL);
}

static void settings(pid_t pid)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, pid};

	SYS(sched_getscheduler, pid);
	SYS(sched_setscheduler, pid, 0, NULL);
	SYS(sched_getparam, pid, NULL);
	SYS(sched_setparam, pid, NULL);
	SYS(sched_getattr, pid, NULL, 0, 0);
	SYS(sched_setattr, pid, NULL, 0);
	SYS(sched_getaffinity, pid, 0, NULL);
	SYS(sched_setaffinity, pid, 8, NULL);
	SYS(sched_rr_get_interval, pid, NULL);
	for (int which = PRIO_PROCESS; which <= PRIO_PGRP; which++) {
		SYS(getpriority, which, pid);
		SYS(setpriority, which, pid, 19);
	}
	for (int which = IOPRIO_WHO_PROCESS; which <= IOPRIO_WHO_PGRP; which++) {
		SYS(ioprio_get, which, pid);
		SYS(ioprio_set, which, pid, 0);
	}
	SYS(prlimit64, pid, RLIMIT_CORE, NULL, NULL);
	SYS(capget, &header, NULL);
	SYS(prctl, PR_SET_PTRACER, pid);
	SYS(prctl, PR_SCHED_CORE, PR_SCHED_CORE_GET, pid, 0, NULL);
}

static void others(pid_t pid)
{
	SYS(ptrace, PTRACE_CONT, pid, 0, 0);
	SYS(kcmp, pid, pid, KCMP_VM);
	SYS(pidfd_open, pid, 1);
	SYS(get_robust_list, pid, NULL, NULL);
	SYS(process_vm_readv, pid, NULL, 0, NULL, 0, 0);
	SYS(process_vm_writev, pid, NULL, 0, NULL, 0, 0);
	SYS(migrate_pages, pid, 0, NULL, NULL);
	SYS(move_pages, pid, 0, NULL, NULL, NULL, 0);
	SYS(perf_event_open, NULL, pid, -1, -1, 0);
}

static void owners(pid_t pid)
{
	struct ucred peer;
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
		abort();
	getsockopt(pair[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)});
	for (int type = F_OWNER_TID; type <= F_OWNER_PGRP; type++) {
		struct f_owner_ex owner = {type, pid};

		SYS(fcntl, pair[0], F_SETOWN_EX, &owner);
		SYS(fcntl, pair[0], F_GETOWN_EX, &owner);
	}
	SYS(fcntl, pair[0], F_SETOWN, -pid);
	SYS(fcntl, pair[0], F_SETOWN, pid);
	SYS(fcntl, pair[0], F_GETOWN);
}

/* The child is stopped by nothing but the pipe, so each wait finds it as the other tracer does. */
static void children(void)
{
	siginfo_t info;
	int gate[2];
	char byte;

	if (pipe(gate))
		abort();
	pid_t child = fork();

	if (!child) {
		close(gate[1]);
		_exit((int)read(gate[0], &byte, 1));
	}
	SYS(setpgid, child, child);
	SYS(wait4, child, NULL, WNOHANG, NULL);
	SYS(wait4, -child, NULL, WNOHANG, NULL);
	SYS(waitid, P_PID, child, NULL, WEXITED | WNOHANG, NULL);
	SYS(waitid, P_PGID, child, NULL, WEXITED | WNOHANG, NULL);
	close(gate[1]);
	SYS(wait4, -1, NULL, 0, NULL);
	SYS(kill, child, 0);
	SYS(waitid, P_ALL, 0, &info, WEXITED, NULL);
}

static int use_ids(const char *name)
{
	SYS(prctl, PR_SET_NAME, name);
	SYS(setsid);
	pid_t pid = (pid_t)SYS(getpid);

	SYS(gettid);
	SYS(getppid);
	SYS(getpgid, pid);
	SYS(getsid, pid);
	SYS(set_tid_address, NULL);
	signals(pid);
	settings(pid);
	others(pid);
	owners(pid);
	children();
	return 0;
}

static int in_child(int (*job)(const char *name), const char *name)
{
	int status = 1;

	if (!fork())
		_exit(job(name));
	return wait(&status) < 0 || status;
}

/* The first process of a namespace has the id 1, which a group cannot be told by. */
static int be_first(const char *name)
{
	return in_child(use_ids, name);
}

int main(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	SYS(getppid);
	return in_child(use_ids, "outer") || unshare(CLONE_NEWPID) ||
	       in_child(be_first, "in>\tner");
}
