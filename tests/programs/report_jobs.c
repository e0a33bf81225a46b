/* Makes known numbers of calls, and waits in known ways, for the tests of reports. */
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PROBED __attribute__((noinline, used))

static void need(long succeeded)
{
	if (!succeeded)
		abort();
}

static void sleep_ms(long ms)
{
	nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static void counts(void)
{
	char buffer[100] = {0};
	int out = open("data", O_WRONLY | O_CREAT | O_TRUNC, 0600);
	int in = open("data", O_RDONLY);
	int null = open("/dev/null", O_WRONLY);

	for (int i = 0; i < 250; i++)
		syscall(SYS_getppid);
	for (int i = 0; i < 7; i++)
		need(open("/no/such/file", O_RDONLY) < 0);
	for (int i = 0; i < 30; i++)
		need(write(out, buffer, 100) == 100);
	for (int i = 0; i < 20; i++)
		need(read(in, buffer, 50) == 50);
	need(sendfile(null, in, NULL, 500) == 500);
}

static void *wait_on(void *word)
{
	for (int i = 0; i < 3; i++)
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, 0, &(struct timespec){0, 5000000});
	return NULL;
}

static void futexes(void)
{
	static int word;
	pthread_t threads[2];

	printf("%p\n", (void *)&word);
	for (int i = 0; i < 2; i++)
		need(!pthread_create(&threads[i], NULL, wait_on, &word));
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

static void tree(void)
{
	if (!fork()) {
		if (!fork()) {
			prctl(PR_SET_NAME, "grandchild");
			raise(SIGTERM);
		}
		wait(NULL);
		prctl(PR_SET_NAME, "child");
		_exit(3);
	}
	wait(NULL);
}

static void hostile(void)
{
	prctl(PR_SET_NAME, "<&\033[1m;\"\xff");
	need(open("/no/\033]0;\xc2\x9b\xff", O_RDONLY) < 0);
	need(write(open("/dev/null", O_WRONLY), "caf\xc3\xa9\xff\033", 7) == 7);
	sleep_ms(1);
}

static PROBED void inner(void)
{
	sleep_ms(10);
	__asm__ volatile("");
}

static PROBED void outer(void)
{
	for (int i = 0; i < 3; i++)
		inner();
	syscall(SYS_getppid);
	__asm__ volatile("");
}

static void nap(void)
{
	sleep_ms(200);
}

static void await_sleep(pid_t pid)
{
	char path[32];
	char stat[64] = "";

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	while (!strstr(stat, ") S ")) {
		int fd = open(path, O_RDONLY);

		need(read(fd, stat, sizeof(stat) - 1) > 0);
		close(fd);
	}
}

static void read_from_writer(long writer_stays_ms)
{
	pid_t reader = getpid();
	int ends[2];
	char byte = 0;

	need(!pipe(ends));
	if (!fork()) {
		prctl(PR_SET_NAME, "writer");
		await_sleep(reader);
		sleep_ms(400);
		need(write(ends[1], "x", 1) == 1);
		sleep_ms(writer_stays_ms);
		_exit(0);
	}
	need(read(ends[0], &byte, 1) == 1);
	wait(NULL);
}

static void pipe_wait(void)
{
	read_from_writer(1000);
}

/* The writer is gone at once, and /proc no longer has its name. */
static void brief_pipe_wait(void)
{
	read_from_writer(0);
}

/* Uses 200 ms of CPU time. */
static PROBED void spin(void)
{
	struct timespec used = {0};

	while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < 200) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	}
}

static void *spinner(void *barrier)
{
	pthread_barrier_wait(barrier);
	spin();
	return NULL;
}

static void spinners(void)
{
	pthread_barrier_t barrier;
	pthread_t threads[2];
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	need(!sched_setaffinity(0, sizeof(one), &one));
	pthread_barrier_init(&barrier, NULL, 2);
	for (int i = 0; i < 2; i++)
		need(!pthread_create(&threads[i], NULL, spinner, &barrier));
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static void faults(void)
{
	long page = sysconf(_SC_PAGESIZE);

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (!fork()) {
		volatile char *memory = malloc((size_t)(2000 * page));

		for (long i = 0; i < 2000; i++)
			memory[i * page] = 1;
		_exit(0);
	}
	wait(NULL);
	for (int i = 0; i < 20; i++)
		sleep_ms(2);
}

static void beats(void)
{
	for (;;) {
		syscall(SYS_getppid);
		sleep_ms(20);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} jobs[] = {
		{"counts", counts},
		{"futex", futexes},
		{"tree", tree},
		{"hostile", hostile},
		{"nested", outer},
		{"sleep", nap},
		{"pipe", pipe_wait},
		{"faults", faults},
		{"spinners", spinners},
		{"beats", beats},
		{"brief-pipe", brief_pipe_wait},
	};

	for (int i = 1; i < argc; i++)
		for (size_t job = 0; job < sizeof(jobs) / sizeof(jobs[0]); job++)
			if (!strcmp(argv[i], jobs[job].name))
				jobs[job].run();
	return 0;
}
