/* Small situations in the life of a process, for the tests of the engine. The first argument picks
 * one. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SMALL_STACK ((size_t)64 * 1024)

static void spawn(void *(*body)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, SMALL_STACK);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	if (pthread_create(&thread, &attributes, body, argument))
		exit(99);
}

static void wait_for_file(const char *path)
{
	while (access(path, F_OK))
		usleep(10000);
}

static void *sleep_long(void *unused)
{
	nanosleep(&(struct timespec){.tv_sec = 1234}, NULL);
	return unused;
}

static void *run_true(void *unused)
{
	usleep(50000);
	execl("/bin/true", "true", NULL);
	return unused;
}

static int thread_exec(long unused)
{
	spawn(sleep_long, NULL);
	spawn(run_true, NULL);
	pause();
	return (int)unused;
}

static void *exit_late(void *unused)
{
	(void)unused;
	usleep(100000);
	exit(7);
}

static void *exec_on_go(void *unused)
{
	close(creat("ready", 0600));
	wait_for_file("go");
	execl("/bin/sh", "sh", "-c", "sleep 0.3; exit 4", NULL);
	return unused;
}

static int late_exec(long leader_exits)
{
	spawn(exec_on_go, NULL);
	if (leader_exits)
		pthread_exit(NULL);
	pause();
	return 0;
}

static int leader_exit(long unused)
{
	(void)unused;
	spawn(exit_late, NULL);
	pthread_exit(NULL);
}

/* Ends once the file "go" exists. */
static int sleepers(long count)
{
	for (long i = 0; i < count; i++)
		spawn(sleep_long, NULL);
	close(creat("ready", 0600));
	wait_for_file("go");
	return 0;
}

static void *mark_on_go(void *unused)
{
	/* Seldom, or so many threads would take every CPU from the tracer. */
	while (access("go", F_OK))
		usleep(200000);
	syscall(SYS_getppid);
	return sleep_long(unused);
}

/* Keeps starting threads until told; each then makes one getppid call. Prints how many. */
static int spawner(long most)
{
	long count = 0;

	close(creat("ready", 0600));
	for (; count < most && access("stop", F_OK); count++) {
		spawn(mark_on_go, NULL);
		usleep(1000);
	}
	printf("%ld\n", count);
	fflush(stdout);
	wait_for_file("end");
	return 0;
}

/* Each call returns its own argument, so a wrong pairing shows. */
static int seeks(long count)
{
	int fd = memfd_create("seeks", 0);

	for (long i = 1; i <= count; i++)
		syscall(SYS_lseek, fd, i, SEEK_SET);
	close(creat("done", 0600));
	return 0;
}

static int seeks_on_cue(long count)
{
	close(creat("ready", 0600));
	wait_for_file("go");
	return seeks(count);
}

static int forks(long count)
{
	for (long i = 0; i < count; i++) {
		pid_t child = fork();

		if (child == 0)
			_exit(5);
		waitpid(child, NULL, 0);
	}
	return 0;
}

static int vfork_once(long unused)
{
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is being traced. */
	pid_t child = vfork();

	if (child == 0) {
		syscall(SYS_getpid); /* NOLINT(clang-analyzer-unix.Vfork) */
		_exit(0);
	}
	waitpid(child, NULL, 0);
	return (int)unused;
}

static void on_signal(int number)
{
	(void)number;
}

static int interrupted_read(long restart)
{
	struct sigaction action = {.sa_handler = on_signal, .sa_flags = restart ? SA_RESTART : 0};
	int ends[2];
	char byte;

	sigaction(SIGALRM, &action, NULL);
	if (pipe(ends))
		return 99;
	ualarm(100000, 100000);
	return read(ends[0], &byte, 1) < 0 ? 0 : 99;
}

static int crash(long unused)
{
	volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	spawn(sleep_long, NULL);
	usleep(50000);
	*page = (char)unused;
	return 0;
}

/* The path lies in a page that the process has never touched. */
static void probe_untouched(const char *path)
{
	int fd = memfd_create("path", 0);

	if (write(fd, path, strlen(path) + 1) > 0)
		syscall(SYS_chdir, mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0));
}

static int paths(long length)
{
	static char path[4096] = "/missing/";

	memset(path + strlen(path), 'a', (size_t)length - strlen(path));
	syscall(SYS_chdir, path);
	syscall(SYS_chdir, "/missing/plain.txt");
	syscall(SYS_chdir, "/missing/new\nline");
	syscall(SYS_chdir, "/missing/caf\xc3\xa9.txt");
	syscall(SYS_chdir, "/missing/euro\xe2\x82\xac");
	syscall(SYS_chdir, "\x82\xa0-jis");
	syscall(SYS_chdir, "\xc3\xa9\x85-jis");
	syscall(SYS_chdir, "\xb0\x81-jis");
	syscall(SYS_chdir, "");
	probe_untouched("/missing/untouched");
	return 0;
}

static int unknown_call(long number)
{
	return syscall(number, 1L, 2L, 3L, 4L, 5L, 6L) < 0 ? 0 : 99;
}

static int refused_call(long unused)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 1, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_chdir, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = {sizeof(steps) / sizeof(*steps), steps};

	syscall(SYS_chdir, "/missing/allowed"); /* brings the page of these strings in */
	prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
	syscall(SYS_chdir, "/missing/first");
	syscall(SYS_chdir, "/missing/second");
	syscall(SYS_write, 1, "private", 7);
	return (int)unused;
}

/* The path lies in a page whose fault nobody ever answers. */
static int stuck_on_page(long unused)
{
	size_t size = (size_t)getpagesize();
	char *page = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	int fd = (int)syscall(SYS_userfaultfd, 0);
	struct uffdio_api api = {.api = UFFD_API};
	struct uffdio_register range = {{(unsigned long)page, size},
					.mode = UFFDIO_REGISTER_MODE_MISSING};

	if (ioctl(fd, UFFDIO_API, &api) || ioctl(fd, UFFDIO_REGISTER, &range))
		return 99;
	syscall(SYS_chdir, page);
	return (int)unused;
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Prints the clock before and after each getppid, some after a pause. */
static int clocked_calls(long count)
{
	for (long i = 0; i < count; i++) {
		long long before = now_ns();

		syscall(SYS_getppid);
		printf("%lld %lld\n", before, now_ns());
		usleep(i % 50 ? 100 : 150000);
	}
	return 0;
}

static int user_ids(long unused)
{
	printf("%ld %ld\n", syscall(SYS_getuid), syscall(SYS_geteuid));
	return (int)unused;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*play)(long number);
	} scenes[] = {
		{"thread-exec", thread_exec},
		{"leader-exit", leader_exit},
		{"sleepers", sleepers},
		{"spawner", spawner},
		{"seeks", seeks},
		{"seeks-on-cue", seeks_on_cue},
		{"forks", forks},
		{"vfork", vfork_once},
		{"interrupted", interrupted_read},
		{"crash", crash},
		{"paths", paths},
		{"unknown", unknown_call},
		{"ids", user_ids},
		{"clocked", clocked_calls},
		{"late-exec", late_exec},
		{"stuck", stuck_on_page},
		{"refused", refused_call},
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			return scenes[i].play(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
	return 2;
}
