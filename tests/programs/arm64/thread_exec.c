/* Runs its arguments from a second thread, which takes the first one's id. */
#include <pthread.h>
#include <unistd.h>

static void *run(void *context)
{
	char **argv = context;

	execv(argv[0], argv);
	_exit(99);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc > 1 && !pthread_create(&thread, NULL, run, argv + 1))
		pause();
	return 99;
}
