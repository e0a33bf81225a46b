/* Has the given number of threads asleep at once, and then wakes them. */
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define THREAD_LIMIT 1024

static pthread_t threads[THREAD_LIMIT];
static atomic_int ids[THREAD_LIMIT];

static void wake(int signal)
{
	(void)signal;
}

static void *doze(void *id)
{
	*(atomic_int *)id = gettid();
	nanosleep(&(struct timespec){.tv_sec = 3600}, NULL);
	return NULL;
}

static int is_asleep(int id)
{
	char text[64];

	snprintf(text, sizeof(text), "/proc/self/task/%d/syscall", id);
	FILE *file = fopen(text, "r");
	int asleep = file && fgets(text, sizeof(text), file) &&
		     strtol(text, NULL, 10) == SYS_clock_nanosleep;

	if (file)
		fclose(file);
	return asleep;
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	pthread_attr_t small;

	if (count > THREAD_LIMIT)
		return 1;
	sigaction(SIGUSR1, &(struct sigaction){.sa_handler = wake}, NULL);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 131072);
	for (long i = 0; i < count; i++)
		if (pthread_create(&threads[i], &small, doze, &ids[i]) != 0)
			return 1;
	for (long i = 0; i < count; i++)
		while (!is_asleep(ids[i]))
			sched_yield();
	for (long i = 0; i < count; i++) {
		pthread_kill(threads[i], SIGUSR1);
		pthread_join(threads[i], NULL);
	}
	return 0;
}
