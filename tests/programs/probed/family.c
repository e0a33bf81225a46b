/* A process with children, threads and a library, which tells whether it has a breakpoint. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int plugin_work(int value);

static void *work(void *value)
{
	plugin_work((int)(long)value);
	return NULL;
}

/* Each one that ends runs just before its parent, which is when the kernel may mix their events. */
static void generations(void)
{
	for (int i = 0; i < 20; i++) {
		pthread_t thread;

		if (!fork()) {
			if (!fork())
				_exit(!plugin_work(1));
			wait(NULL);
			_exit(!plugin_work(2));
		}
		wait(NULL);
		pthread_create(&thread, NULL, work, (void *)3);
		pthread_join(thread, NULL);
		plugin_work(4);
	}
}

int main(int argc, char **argv)
{
	const char *scene = argc > 1 ? argv[1] : "";
	char byte;

	if (!strcmp(scene, "generations"))
		generations();
	else if (!strcmp(scene, "code"))
		printf("%x\n", *(const unsigned *)plugin_work);
	else if (!strcmp(scene, "await"))
		while (read(STDIN_FILENO, &byte, 1) == 1 && byte != 'q')
			plugin_work(5);
	else
		plugin_work((int)strlen(getenv("WORD") ?: ""));
	return 0;
}
