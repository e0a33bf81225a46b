/* Makes the calls whose constants, structs or order of arguments differ between x86 and Arm. */
#include <fcntl.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __aarch64__
#define OWN_PROTECTION PROT_BTI
#define OWN_MAPPING 0
#else
#define OWN_PROTECTION 0
#define OWN_MAPPING MAP_32BIT
#endif

static void use_files(void)
{
	const struct timespec times[] = {{1000000000, 1}, {1500000000, 2}};
	struct stat status;
	int fd = open("file", O_RDWR | O_CREAT | O_NOFOLLOW, 0640);

	open("missing", O_RDONLY | O_DIRECTORY);
	open("missing", O_RDONLY | O_DIRECT);
	open("missing", O_RDWR | O_TMPFILE, 0600);
	if (ftruncate(fd, 12345) || futimens(fd, times) || fstat(fd, &status))
		_exit(99);
	fcntl(fd, F_GETFL);
	fstat(open("/dev/null", O_RDONLY), &status);
}

static void wait_for_events(void)
{
	struct epoll_event events[] = {{EPOLLOUT, {.u64 = 0x100000007}}, {EPOLLOUT, {.u64 = 8}}};
	int poller = epoll_create1(0);
	int ends[2];

	if (pipe2(ends, O_DIRECT))
		_exit(99);
	epoll_ctl(poller, EPOLL_CTL_ADD, ends[1], &events[0]);
	epoll_ctl(poller, EPOLL_CTL_ADD, dup(ends[1]), &events[1]);
	epoll_pwait(poller, events, 2, 0, NULL);
}

static int never_runs(void *unused)
{
	return unused != NULL;
}

int main(void)
{
	static _Alignas(16) char stack[4096];

	use_files();
	wait_for_events();
	(void)!mmap(NULL, 4096, PROT_READ | OWN_PROTECTION, MAP_PRIVATE | OWN_MAPPING, 99, 0);
	/* A thread must share its signal handlers, so this fails. */
	clone(never_runs, stack + sizeof(stack), CLONE_THREAD | CLONE_SETTLS | CLONE_CHILD_SETTID,
	      NULL, NULL, (void *)0x7150, (void *)0xc1d0);
	return 0;
}
