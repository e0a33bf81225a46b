/* Threads that wait for mutexes in known ways. Each scene prints the ids that a report should show.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define HOLD_US 20000

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal = PTHREAD_MUTEX_INITIALIZER;
static struct {
	char name[64];
	pthread_mutex_t lock;
} account = {.lock = PTHREAD_MUTEX_INITIALIZER};
static pthread_mutex_t robust, inheriting, recursive, checking;
static sem_t tickets;
static pthread_barrier_t all_hold;

struct job {
	const char *name;
	pthread_mutex_t *first;
	pthread_mutex_t *second;
	bool timed;
	_Atomic pid_t tid;
};

static void introduce(struct job *job)
{
	prctl(PR_SET_NAME, job->name);
	dprintf(STDOUT_FILENO, "%s=%d\n", job->name, gettid());
	job->tid = gettid();
}

static pthread_t spawn(void *(*run)(void *), struct job *job)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, run, job))
		abort();
	return thread;
}

/* Returns once the job's thread sleeps in this call. */
static void await_call(const struct job *job, int number, uintptr_t first_argument)
{
	char path[64];
	char line[256];
	char wanted[64];

	snprintf(wanted, sizeof(wanted), "%d %#" PRIxPTR " ", number, first_argument);
	for (bool asleep = false; !asleep; usleep(1000)) {
		snprintf(path, sizeof(path), "/proc/self/task/%d/syscall", job->tid);
		FILE *file = fopen(path, "r");

		asleep = file && fgets(line, sizeof(line), file) && strstr(line, wanted) == line;
		if (file)
			fclose(file);
	}
}

static void await_sleep(const struct job *job, const void *word)
{
	await_call(job, SYS_futex, (uintptr_t)word);
}

static NOINLINE void *post_entry(void *argument)
{
	struct job *job = argument;

	introduce(job);
	pthread_mutex_lock(job->first);
	pthread_mutex_unlock(job->first);
	return NULL;
}

static void make_wait(pthread_mutex_t *mutex, const char *name)
{
	struct job job = {.name = name, .first = mutex};

	pthread_mutex_lock(mutex);
	pthread_t thread = spawn(post_entry, &job);

	await_sleep(&job, mutex);
	usleep(HOLD_US);
	pthread_mutex_unlock(mutex);
	pthread_join(thread, NULL);
}

static void *take_ticket(void *argument)
{
	introduce(argument);
	sem_wait(&tickets);
	return NULL;
}

static void init_mutex(pthread_mutex_t *mutex, int (*set)(pthread_mutexattr_t *, int), int value)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	set(&attributes, value);
	pthread_mutex_init(mutex, &attributes);
}

static void contend(void)
{
	pthread_mutex_t *others[] = {&account.lock, &robust,   &inheriting,
				     &recursive,    &checking, calloc(1, sizeof(pthread_mutex_t))};
	struct job job = {.name = "customer"};

	init_mutex(&robust, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
	init_mutex(&inheriting, pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
	init_mutex(&recursive, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
	init_mutex(&checking, pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
	dprintf(STDOUT_FILENO, "heap=%p\n", (void *)others[5]);
	for (int i = 0; i < 3; i++)
		make_wait(&ledger, "clerk");
	for (int i = 0; i < 6; i++)
		make_wait(others[i], "clerk");
	free(others[5]);
	sem_init(&tickets, 0, 0);
	pthread_t thread = spawn(take_ticket, &job);

	await_sleep(&job, &tickets);
	sem_post(&tickets);
	pthread_join(thread, NULL);
}

static NOINLINE void *take_both(void *argument)
{
	struct job *job = argument;

	introduce(job);
	pthread_mutex_lock(job->first);
	pthread_barrier_wait(&all_hold);
	if (job->timed)
		pthread_mutex_timedlock(job->second,
					&(struct timespec){.tv_sec = time(NULL) + 600});
	else
		pthread_mutex_lock(job->second);
	return NULL;
}

/* Three threads in a cycle, and a fourth that only waits behind them. */
static void cycle(bool timed)
{
	static struct job jobs[] = {{"pay", .first = &ledger, .second = &journal},
				    {"audit", .first = &journal, .second = &account.lock},
				    {"bill", .first = &account.lock, .second = &ledger},
				    {"bystander", .first = &checking, .second = &ledger}};

	jobs[1].timed = timed;
	pthread_barrier_init(&all_hold, NULL, 4);
	for (int i = 0; i < 4; i++)
		spawn(take_both, &jobs[i]);
	for (int i = 0; i < 4; i++)
		await_sleep(&jobs[i], jobs[i].second);
	dprintf(STDOUT_FILENO, "stuck=1\n");
	pause();
}

static void *lock_and_leave(void *argument)
{
	introduce(argument);
	pthread_mutex_lock(&ledger);
	return NULL;
}

/* A thread waits for a mutex that it holds, until a line on stdin has another thread unlock it. */
static void lock_twice(void)
{
	struct job job = {"twice", .first = &ledger, .second = &ledger};

	pthread_barrier_init(&all_hold, NULL, 1);
	pthread_t thread = spawn(take_both, &job);

	if (getchar() == EOF)
		pause();
	pthread_mutex_unlock(&ledger);
	pthread_join(thread, NULL);
}

static void across_processes(void)
{
	pthread_mutex_t *pair = mmap(NULL, 2 * sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct job child = {.name = "child"};
	int held[2];
	char byte = 0;

	for (int i = 0; i < 2; i++)
		init_mutex(&pair[i], pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
	pthread_mutex_lock(&pair[0]);
	if (pipe(held))
		abort();
	if (fork()) {
		if (read(held[0], &byte, 1) == 1)
			pthread_mutex_lock(&pair[1]);
		return;
	}
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	introduce(&child);
	pthread_mutex_lock(&pair[1]);
	if (write(held[1], &byte, 1) == 1)
		pthread_mutex_lock(&pair[0]);
}

static int pipe_ends[2];
static int socket_ends[2];
static _Atomic bool draining;

/*
 * It keeps the pipe's mutex while it waits for room in the socket. Older kernels first add some
 * pages to a socket that is full.
 */
static void *splice_to_socket(void *argument)
{
	introduce(argument);
	while (!draining)
		if (write(pipe_ends[1], "x", 1) != 1 ||
		    splice(pipe_ends[0], NULL, socket_ends[0], NULL, 1, 0) != 1)
			abort();
	return NULL;
}

static NOINLINE void *write_to_pipe(void *argument)
{
	introduce(argument);
	return write(pipe_ends[1], "y", 1) == 1 ? argument : NULL;
}

static void contend_in_kernel(void)
{
	static char bytes[65536];
	struct job splicer = {.name = "splicer"};
	struct job writer = {.name = "writer"};

	if (pipe(pipe_ends) || socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends))
		abort();
	while (send(socket_ends[0], bytes, sizeof(bytes), MSG_DONTWAIT) > 0)
		continue;
	pthread_t first = spawn(splice_to_socket, &splicer);

	await_call(&splicer, SYS_splice, (uintptr_t)pipe_ends[0]);
	pthread_t second = spawn(write_to_pipe, &writer);

	await_call(&writer, SYS_write, (uintptr_t)pipe_ends[1]);
	usleep(5 * HOLD_US);
	draining = true;
	while (recv(socket_ends[1], bytes, sizeof(bytes), MSG_DONTWAIT) > 0)
		continue;
	pthread_join(first, NULL);
	pthread_join(second, NULL);
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";

	/* A scene that does not come about must not hang its test. */
	alarm(120);
	introduce(&(struct job){.name = "main"});
	if (!strcmp(scene, "contend")) {
		contend();
	} else if (!strcmp(scene, "cycle") || !strcmp(scene, "timed")) {
		cycle(!strcmp(scene, "timed"));
	} else if (!strcmp(scene, "twice")) {
		lock_twice();
	} else if (!strcmp(scene, "abandoned")) {
		pthread_join(spawn(lock_and_leave, &(struct job){.name = "leaver"}), NULL);
		pthread_mutex_lock(&ledger);
	} else if (!strcmp(scene, "processes")) {
		across_processes();
	} else if (!strcmp(scene, "kernel")) {
		contend_in_kernel();
	} else {
		return 2;
	}
	return 0;
}
