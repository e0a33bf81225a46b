/*
 * With "namespaces", enters some and prints the ids that /proc gives them. With "descriptors",
 * changes the state of an eventfd and a signalfd.
 */
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void say(const char *before, const char *kind, const char *after)
{
	char path[64], link[64] = "";

	snprintf(path, sizeof(path), "/proc/self/ns/%s", kind);
	if (readlink(path, link, sizeof(link) - 1) < 0)
		abort();
	dprintf(STDOUT_FILENO, "%s%s%s", before, link, after);
}

/* The child has moved on, and is gone, before its parent returns. */
static void after_clone(long child, const char *kind, int flag)
{
	if (!child) {
		say("(", kind, ")\n");
		_exit(unshare(flag));
	}
	wait(NULL);
}

static int namespaces(void)
{
	struct clone_args args = {.flags = CLONE_VFORK | CLONE_NEWIPC, .exit_signal = SIGCHLD};
	int first = open("/proc/self/ns/uts", O_RDONLY);

	if (unshare(CLONE_NEWUTS | CLONE_NEWIPC))
		return 1;
	say("(", "ipc", ", ");
	say("", "uts", ")\n");
	if (unshare(CLONE_FILES) || setns(first, CLONE_NEWUTS))
		return 1;
	say("(", "uts", ")\n");
	after_clone(syscall(SYS_clone, CLONE_VFORK | CLONE_NEWUTS | SIGCHLD, 0, 0, 0, 0), "uts",
		    CLONE_NEWUTS);
	after_clone(syscall(SYS_clone3, &args, sizeof(args)), "ipc", CLONE_NEWIPC);
	return 0;
}

static int descriptors(void)
{
	int fd = eventfd(3, EFD_SEMAPHORE);
	eventfd_t value;
	sigset_t set;

	if (eventfd_write(fd, 4) || eventfd_read(fd, &value) || close(fd) || close(eventfd(0, 0)))
		return 1;
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGCHLD);
	fd = signalfd(-1, &set, 0);
	sigdelset(&set, SIGCHLD);
	return close(signalfd(fd, &set, 0));
}

int main(int argc, char **argv)
{
	return argc > 1 && !strcmp(argv[1], "namespaces") ? namespaces() : descriptors();
}
