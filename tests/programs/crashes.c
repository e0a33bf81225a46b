/* Ends by a signal, in the way that its argument names. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static const int constant = 1;
static int variable = 1;

APART static void store(volatile int *place)
{
	*place = 2; /* NOLINT(clang-analyzer-core.NullDereference) */
}

APART static void call(void (*function)(void))
{
	function(); /* NOLINT(clang-analyzer-core.CallAndMessage) */
}

APART static void *descend(void *place) /* NOLINT(misc-no-recursion) */
{
	char room[200];

	return place ? descend(room) : NULL;
}

APART static void in_thread(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, descend, &variable);
	pthread_join(thread, NULL);
}

static int *map_empty_file(int rights)
{
	return mmap(NULL, 1, rights, MAP_SHARED, open("empty", O_RDWR | O_CREAT, 0600), 0);
}

APART static void spin(void)
{
	alarm(1);
	for (volatile int *on = &variable; *on;)
		continue;
}

int main(int argc, char **argv)
{
	const char *way = argv[argc - 1];

	if (!strcmp(way, "null"))
		store(NULL);
	else if (!strcmp(way, "constant"))
		store((int *)&constant);
	else if (!strcmp(way, "closed"))
		store(map_empty_file(PROT_NONE));
	else if (!strcmp(way, "short"))
		store(map_empty_file(PROT_WRITE));
	else if (!strcmp(way, "stray"))
		call(NULL);
	else if (!strcmp(way, "data"))
		call((void (*)(void))(void *)&variable);
	else if (!strcmp(way, "deep"))
		descend(argv);
	else if (!strcmp(way, "thread"))
		in_thread();
	else if (!strcmp(way, "alarm"))
		spin();
	abort();
}
