/* In a new pid namespace, seeks on two pidfds of its own: one that it opens, and one that it takes.
 */
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	if (unshare(CLONE_NEWPID))
		return 1;
	if (fork())
		return wait(NULL) < 0;
	int opened = (int)syscall(SYS_pidfd_open, getpid(), 0);

	lseek(opened, 0, SEEK_SET);
	lseek((int)syscall(SYS_pidfd_getfd, opened, opened, 0), 0, SEEK_SET);
	return 0;
}
