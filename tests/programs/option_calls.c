/* A few calls of each kind, for the tests of options. The argument picks a scene. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/msg.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void ignore(int signal)
{
	(void)signal;
}

/* No call here has an output, so that a kernel with the least capture prints them all. */
static int one_of_each(void)
{
	signal(SIGUSR1, ignore);
	int fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

	dup2(fd, 7);
	if (write(7, "a\1\n\3771", 5) != 5)
		return 1;
	flock(7, LOCK_SH);
	if (!access("missing", R_OK))
		return 1;
	msgget(1, 0);
	listen(-1, 0);
	kill(getpid(), SIGUSR1);
	munlockall();
	close(7);
	return 3;
}

/* Closes the descriptors 4 to 7, which are a pidfd and three that it was given. */
static int close_each_kind(void)
{
	dup2((int)syscall(SYS_pidfd_open, 1, 0), 4);
	for (int fd = 4; fd <= 7; fd++)
		close(fd);
	return 0;
}

/* Makes a child of its own parent, and waits for that to be reaped. */
static int await_sibling(void)
{
	pid_t sibling = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);

	while (sibling > 0 && !kill(sibling, 0))
		usleep(1000);
	return sibling < 0;
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";

	if (!strcmp(scene, "descriptors"))
		return close_each_kind();
	if (!strcmp(scene, "sibling"))
		return await_sibling();
	return one_of_each();
}
