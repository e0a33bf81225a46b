/*
 * Usage: known_calls SEED [wait]
 * Makes a seeded series of calls in its first thread, in two more threads, in a child, and in a
 * child that runs this program again. Appends to ./account what a trace must show of them, as
 * "WORKER TID LINE". With "wait", it makes ./ready and begins once ./go is there.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define STEPS 60
/* Far from the descriptors that the loader uses. Each worker has its own. */
#define FIRST_FD 100

enum worker_id {
	MAIN,
	FIRST_THREAD,
	SECOND_THREAD,
	CHILD,
	NEW_PROGRAM
};

struct worker {
	int id, fd;
	pid_t tid;
	unsigned random;
	size_t used;
	char account[STEPS * 256];
};

static const char *seed;

__attribute__((format(printf, 3, 4))) static void tell(struct worker *worker, long result,
						       const char *format, ...)
{
	const char *error = result < 0 ? strerrorname_np(errno) : NULL;
	char *at = worker->account + worker->used;
	va_list values;

	at += sprintf(at, "%d %d ", worker->id, worker->tid);
	va_start(values, format);
	at += vsprintf(at, format, values);
	va_end(values);
	at += error ? sprintf(at, " = -1 %s\n", error) : sprintf(at, " = %ld\n", result);
	worker->used = (size_t)(at - worker->account);
}

int known_function(int number);

__attribute__((noinline)) int known_function(int number)
{
	return 2 * number + 1;
}

static void take_step(struct worker *worker, int step)
{
	int fd = worker->fd;
	int number = rand_r(&worker->random) % 1000;
	char text[32];
	long result;

	snprintf(text, sizeof(text), "/none/%d/%03d", worker->id, step);
	switch (rand_r(&worker->random) % 7) {
	case 0:
		tell(worker, chdir(text), "chdir(\"%s\")", text);
		break;
	case 1:
		tell(worker, pwrite(fd, text, 11, 0), "pwrite64(%d, \"%s\", 11, 0)", fd, text);
		break;
	case 2:
		result = pread(fd, text, 11, 0);
		tell(worker, result, "pread64(%d, \"%.*s\", 11, 0)", fd, (int)result, text);
		break;
	case 3:
		tell(worker, lseek(fd, number, SEEK_SET), "lseek(%d, %d, SEEK_SET)", fd, number);
		break;
	case 4:
		tell(worker, fchdir(fd), "fchdir(%d)", fd);
		break;
	case 5:
		tell(worker, known_function(number), "known_function(number=%d)", number);
		break;
	default:
		tell(worker, syscall(SYS_tkill, worker->tid, SIGUSR2), "tkill(%d, SIGUSR2)",
		     worker->tid);
	}
}

static void *work(void *id)
{
	static struct worker workers[NEW_PROGRAM + 1];
	struct worker *worker = &workers[(size_t)id];
	struct timespec pause = {0, 60000000};
	char name[16];

	worker->id = (int)(size_t)id;
	worker->tid = gettid();
	worker->random = (unsigned)strtol(seed, NULL, 10) * 8 + (unsigned)worker->id;
	snprintf(name, sizeof(name), "data%d", worker->id);
	worker->fd = dup2(open(name, O_RDWR | O_CREAT | O_TRUNC, 0600), FIRST_FD + worker->id);
	for (int step = 0; step < STEPS; step++) {
		take_step(worker, step);
		if (step == STEPS / 2)
			tell(worker, syscall(SYS_nanosleep, &pause, NULL),
			     "nanosleep({tv_sec=0, tv_nsec=%ld}, NULL)", pause.tv_nsec);
	}
	int out = open("account", O_WRONLY | O_CREAT | O_APPEND, 0600);

	if (write(out, worker->account, worker->used) != (ssize_t)worker->used)
		_exit(1);
	return NULL;
}

static void ignore(int signal)
{
	(void)signal;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[2] : "";
	pthread_t threads[2];

	seed = argv[1];
	signal(SIGUSR2, ignore);
	if (!strcmp(mode, "again")) {
		work((void *)NEW_PROGRAM);
		return 5;
	}
	if (!strcmp(mode, "wait")) {
		close(creat("ready", 0600));
		while (access("go", F_OK))
			usleep(2000);
	}
	if (!fork()) {
		work((void *)CHILD);
		_exit(4);
	}
	if (!fork())
		return execl(argv[0], argv[0], seed, "again", NULL);
	pthread_create(&threads[0], NULL, work, (void *)FIRST_THREAD);
	pthread_create(&threads[1], NULL, work, (void *)SECOND_THREAD);
	work((void *)MAIN);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	while (wait(NULL) > 0)
		;
	return 3;
}
