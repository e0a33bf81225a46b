/* Starts and reaps children and a thread, and asks about itself and the machine. */
#include <linux/capability.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

static void *idle(void *unused)
{
	return unused;
}

static void children(void)
{
	char *argv[] = {"true", "", "an argument that is longer than the limit of -s", NULL};
	char *envp[] = {"A=1", "B=2", NULL};
	struct rusage usage;
	siginfo_t info = {0};
	pthread_t thread;
	int status;

	if (!fork()) {
		execve("/nonexistent", argv, envp + 1);
		execve("/bin/true", argv, envp);
		_exit(1);
	}
	wait4(-1, &status, 0, &usage);
	if (!fork())
		raise(SIGTERM);
	waitpid(0, &status, WUNTRACED);
	if (!fork())
		_exit(3);
	waitid(P_ALL, 0, &info, WEXITED);
	waitpid(-1, &status, WNOHANG);
	if (!pthread_create(&thread, NULL, idle, NULL))
		pthread_join(thread, NULL);
}

static void settings(void)
{
	struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct capabilities[2];
	struct rlimit limit = {0, 4096};
	struct utsname machine;
	cpu_set_t cpus;
	uid_t ids[3];
	char text[16];
	int word = 1;

	prctl(PR_SET_NAME, "renamed");
	prctl(PR_GET_NAME, text);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_CAPBSET_READ, CAP_SYS_ADMIN);
	personality(0xffffffff);
	setrlimit(RLIMIT_CORE, &limit);
	getrlimit(RLIMIT_STACK, &limit);
	getresuid(&ids[0], &ids[1], &ids[2]);
	syscall(SYS_setreuid, -1, ids[1]);
	syscall(SYS_capget, &header, capabilities);
	sched_getaffinity(0, sizeof(cpus), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	sched_getscheduler(0);
	getpriority(PRIO_PROCESS, 0);
	uname(&machine);
	getrandom(text, 4, GRND_NONBLOCK);
	syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, &(struct timespec){0, 1000});
	syscall(SYS_futex, &word, FUTEX_WAKE_BITSET, 1, NULL, NULL, 6);
}

int main(void)
{
	children();
	settings();
	return 0;
}
