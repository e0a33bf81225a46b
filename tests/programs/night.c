/* A long run with one incident in it, for the tests of the flight recorder and of --rotate. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int ledger;
static int ends[2];

/* Each call spells its own number. */
static void routine(long first, long count)
{
	for (long i = first; i < first + count; i++) {
		syscall(SYS_pwrite64, ledger, "entry", strlen("entry"), i);
		if (i % 100 == 0)
			usleep(1000);
	}
}

__attribute__((noinline)) static void wait_for_morning(int fd)
{
	char byte;

	syscall(SYS_read, fd, &byte, 1);
}

static void *watchman(void *unused)
{
	prctl(PR_SET_NAME, "watchman");
	wait_for_morning(ends[0]);
	return unused;
}

__attribute__((noinline)) static void incident(void)
{
	usleep(300000);
	syscall(SYS_fchdir, ledger);
	raise(SIGWINCH);
}

static void ignore(int number)
{
	(void)number;
}

/* Usage: night CALLS INCIDENTS. That many calls lie before each incident, and after the last. */
int main(int argc, char **argv)
{
	long calls = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	long incidents = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t thread;

	signal(SIGWINCH, ignore);
	ledger = open("ledger", O_WRONLY | O_CREAT, 0600);
	syscall(SYS_pipe2, ends, 0);
	pthread_create(&thread, NULL, watchman, NULL);
	for (long i = 0; i < incidents; i++) {
		routine(i * calls, calls);
		incident();
	}
	routine(incidents * calls, calls);
	syscall(SYS_write, ends[1], "!", 1);
	pthread_join(thread, NULL);
	return 0;
}
