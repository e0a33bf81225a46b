/* Scenes of a service that is traced by its tree, its name or its cgroup. */
#include <fcntl.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEPS 200

static void on_signal(int signal)
{
	(void)signal;
}

/* Numbered calls, spread out so that some come before the pid list has the thread and some after.
 */
static void *count(void *label)
{
	char path[64];

	for (int i = 0; i < STEPS; i++) {
		snprintf(path, sizeof(path), "/none/%s/%d", (const char *)label, i);
		if (chdir(path) && i > STEPS / 4)
			usleep(1000);
	}
	return NULL;
}

/* Has a thread, a child and a signal from its first moments. */
static int start_up(void)
{
	pthread_t thread;

	if (!fork()) {
		count("child");
		_exit(3);
	}
	pthread_create(&thread, NULL, count, "thread");
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	count("main");
	pthread_join(thread, NULL);
	wait(NULL);
	return 7;
}

static int start_in_cgroup(const char *path)
{
	struct clone_args arguments = {.flags = CLONE_INTO_CGROUP,
				       .exit_signal = SIGCHLD,
				       .cgroup = (unsigned)open(path, O_PATH)};
	long child = syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (!child)
		count("cloned");
	return child && wait(NULL) < 0;
}

static pthread_barrier_t moved;

static void *count_once_moved(void *label)
{
	pthread_barrier_wait(&moved);
	return count(label);
}

/* Moves itself while it has a second thread. */
static int move_to_cgroup(const char *path)
{
	pthread_t thread;

	pthread_barrier_init(&moved, NULL, 2);
	pthread_create(&thread, NULL, count_once_moved, "thread");
	if (write(openat(open(path, O_PATH), "cgroup.procs", O_WRONLY), "0", 1) != 1)
		return 1;
	count_once_moved("main");
	return pthread_join(thread, NULL);
}

/* A child and a grandchild, which count when the file "go" appears. */
static int workers(void)
{
	char *label = "master";

	if (!fork())
		label = fork() ? "worker" : "helper";
	close(creat(label, 0600));
	while (access("go", F_OK))
		usleep(10000);
	count(label);
	wait(NULL);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "clone-into"))
		return start_in_cgroup(argv[2]);
	if (argc == 3 && !strcmp(argv[1], "move-to"))
		return move_to_cgroup(argv[2]);
	if (argc == 2 && !strcmp(argv[1], "workers"))
		return workers();
	return start_up();
}
