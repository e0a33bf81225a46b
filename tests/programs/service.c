/* Scenes of a service that is traced by its tree, its name or its cgroup. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "contend.h"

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

static void look_around(void)
{
	if (access("/proc/self/../self/../self/.", F_OK))
		exit(1);
}

static void step_urgently(int step)
{
	char path[64];

	snprintf(path, sizeof(path), "/none/urgent/%d", step);
	if (!chdir(path))
		exit(1);
}

static int idle(void)
{
	int word = 0;

	syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL);
	syscall(SYS_futex, &word, FUTEX_WAKE, 1);
	ppoll(NULL, 0, &(struct timespec){0}, NULL);
	usleep(1);
	return !getppid();
}

/* Calls itself three times over loopback, and prints its port. */
static int calls(void)
{
	struct sockaddr_in server = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct sockaddr_in client;
	socklen_t size = sizeof(server);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	char request[5];

	if (bind(listener, (struct sockaddr *)&server, size) || listen(listener, 1) ||
	    getsockname(listener, (struct sockaddr *)&server, &size))
		return 1;
	for (int i = 0; i < 3; i++) {
		int fd = socket(AF_INET, SOCK_STREAM, 0);

		if (connect(fd, (struct sockaddr *)&server, size) || write(fd, "hello", 5) != 5 ||
		    read(accept(listener, (struct sockaddr *)&client, &size), request, 5) != 5)
			return 1;
	}
	printf("%d", ntohs(server.sin_port));
	return 0;
}

__attribute__((noinline, used)) static int answer(const char *request, ssize_t size)
{
	return size > 0 && write(STDOUT_FILENO, request, (size_t)size) == size;
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "clone-into"))
		return start_in_cgroup(argv[2]);
	if (argc == 3 && !strcmp(argv[1], "move-to"))
		return move_to_cgroup(argv[2]);
	if (argc == 2 && !strcmp(argv[1], "workers"))
		return workers();
	if (argc == 2 && !strcmp(argv[1], "contend")) {
		contend(look_around, step_urgently);
		return 0;
	}
	if (argc == 2 && !strcmp(argv[1], "idle"))
		return idle();
	if (argc == 2 && !strcmp(argv[1], "calls"))
		return calls();
	if (argc == 2 && !strcmp(argv[1], "echo")) {
		char request[64];

		for (int fd = open("requests", O_RDONLY);
		     answer(request, read(fd, request, sizeof(request)));)
			continue;
		return 0;
	}
	return start_up();
}
