/* Descriptors that a call hands over in other ways than as its result or a plain argument. */
#include "family.h"

#include <fcntl.h>
#include <linux/kcmp.h>
#include <signal.h>
#include <sys/wait.h>

static void child_of(long pid)
{
	if (!pid)
		_exit(0);
	waitpid((pid_t)pid, NULL, __WALL);
}

int main(void)
{
	int fd = open("/dev/null", O_RDONLY);
	int *place = EDGE(int, -1);
	pid_t self = getpid();

	SYS(kcmp, self, self, KCMP_FILE, fd, fd);
	SYS(kcmp, self, self, KCMP_EPOLL_TFD, fd, EDGE(struct kcmp_epoll_slot, fd, fd, 0));
	SYS(pidfd_getfd, SYS(pidfd_open, self, 0), fd, 0);
	SYS(pidfd_getfd, -1, fd, 0);
	child_of(SYS(clone, CLONE_PIDFD, 0, place, 0, 0));
	child_of(SYS(clone3,
		     EDGE(struct clone_args, .flags = CLONE_PIDFD, .pidfd = (uintptr_t)place),
		     CLONE_ARGS_SIZE_VER0));
	/* The kernel ignores a place that it cannot write to. */
	child_of(SYS(clone3, EDGE(struct clone_args, .flags = CLONE_PARENT_SETTID),
		     CLONE_ARGS_SIZE_VER0));
	child_of(SYS(clone, CLONE_PARENT_SETTID, 0, unreadable(), 0, 0));
	SYS(landlock_create_ruleset, EDGE(uint64_t, 1), sizeof(uint64_t), 0);
	return 0;
}
