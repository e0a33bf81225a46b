/* Functions that give their results through their arguments. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct reply {
	short code;
	const char *reason;
};

static int fill(char *buffer, int room, const char *text)
{
	int len = (int)strlen(text);

	if (len > room)
		return -1;
	memcpy(buffer, text, (size_t)len); /* NOLINT(bugprone-not-null-terminated-result) */
	return len;
}

static int fill_counted(char *buffer, size_t *count, struct reply *reply)
{
	*count = (size_t)fill(buffer, 8, "abc");
	*reply = (struct reply){-404, "Not Found"};
	return 1;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void nest(int depth, int *total)
{
	int inner = 0;

	if (depth)
		nest(depth - 1, &inner);
	*total = inner + 10;
}

static void *work(void *name)
{
	char buffer[8];

	for (int i = 0; i < 200; i++)
		fill(buffer, sizeof(buffer), name);
	return NULL;
}

int main(int argc, char **argv)
{
	static char large[50001], copy[sizeof(large)];
	char buffer[16] = "stale stale";
	struct reply reply;
	pthread_t thread;
	size_t count;
	int total;

	if (argc > 1 && !strcmp(argv[1], "threads")) {
		pthread_create(&thread, NULL, work, "one");
		work("three");
		return pthread_join(thread, NULL);
	}
	if (argc > 1)
		return fill(copy, sizeof(copy), memset(large, 'x', sizeof(large) - 1)) < 0;
	fill(buffer, 8, "fresh");
	fill(buffer, 2, "too long");
	fill_counted(buffer, &count, &reply);
	nest(1, &total);
	return read(0, buffer, 3) < 0 || fread(buffer, 2, 2, stdin) > 2;
}
