/* Programs with many children, threads or descriptors. Each makes "ready" and waits for "go". */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int gate[2];

static void cue(const char *made, const char *awaited)
{
	mkdir(made, 0700);
	while (access(awaited, F_OK))
		usleep(10000);
}

static void *sleep_at_gate(void *unused)
{
	char byte;

	return read(gate[0], &byte, 1) < 0 ? NULL : unused;
}

static int release_all(void)
{
	close(gate[1]);
	while (wait(NULL) > 0)
		continue;
	return 0;
}

/* At the end each child writes to the last of the descriptors that it has inherited. */
static int children(long count, long descriptors)
{
	int last = 0;

	for (long i = 0; i < descriptors; i++)
		last = open("/dev/null", O_WRONLY);
	for (long i = 0; i < count; i++) {
		if (fork())
			continue;
		close(gate[1]);
		sleep_at_gate(NULL);
		_exit(write(last, "last", 4) == 4 ? 5 : 1);
	}
	cue("ready", "go");
	return release_all();
}

static int threads(long count)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 * 1024);
	for (long i = 0; i < count; i++)
		pthread_create(&thread, &small, sleep_at_gate, NULL);
	cue("ready", "go");
	return 0;
}

/* Prints the inodes of the last pair. */
static int sockets(long count)
{
	struct stat ends[2];
	int pair[2] = {0};

	for (long i = 0; i < count; i++)
		socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
	if (fstat(pair[0], &ends[0]) || fstat(pair[1], &ends[1]))
		return 1;
	dprintf(STDOUT_FILENO, "%ju->%ju", (uintmax_t)ends[0].st_ino, (uintmax_t)ends[1].st_ino);
	cue("ready", "go");
	return write(pair[0], "last", 4) != 4;
}

static void flood(long count)
{
	for (long i = 0; i < count; i++)
		getppid();
}

/* Has a child in the middle of a flood, and leaves it behind. That waits for a line in "fifo". */
static int quiet_child(long count)
{
	int data = creat("data", 0600);
	int fifo = open("fifo", O_RDWR);
	char byte;

	cue("ready", "go");
	flood(count);
	pid_t child = fork();

	if (!child)
		_exit(read(fifo, &byte, 1) == 1 && write(data, "after", 5) == 5 ? 5 : 1);
	dprintf(STDOUT_FILENO, "%d", child);
	cue("forked", "go-on");
	flood(count);
	mkdir("flooded", 0700);
	return 0;
}

int main(int argc, char **argv)
{
	struct rlimit files;

	if (argc < 3 || pipe(gate) || getrlimit(RLIMIT_NOFILE, &files) ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}))
		return 2;
	long count = strtol(argv[2], NULL, 10);

	if (!strcmp(argv[1], "children"))
		return children(count, argc > 3 ? strtol(argv[3], NULL, 10) : 1);
	if (!strcmp(argv[1], "threads"))
		return threads(count);
	return !strcmp(argv[1], "sockets") ? sockets(count) : quiet_child(count);
}
