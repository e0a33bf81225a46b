/* arm64 has no poll, select or pause, so the C library makes them all of ppoll and pselect6. */
#include <poll.h>
#include <signal.h>
#include <sys/select.h>
#include <unistd.h>

/* More than are printed, with the only ready one last. */
#define ENTRIES 40

static void poll_pipe(const int ends[2], const sigset_t *mask)
{
	struct pollfd list[ENTRIES];

	for (int i = 0; i < ENTRIES; i++)
		list[i] = (struct pollfd){.fd = ends[0], .events = POLLIN};
	list[ENTRIES - 1] = (struct pollfd){.fd = ends[1], .events = POLLOUT};
	poll(list, ENTRIES, 5000);
	poll(list, 1, 1);
	poll(&list[ENTRIES - 1], 1, -1);
	ppoll(&list[ENTRIES - 2], 2, &(struct timespec){5, 0}, mask);
}

static void select_pipe(const int ends[2], const sigset_t *mask)
{
	fd_set readable;
	fd_set writable;

	FD_ZERO(&readable);
	FD_ZERO(&writable);
	FD_SET(ends[0], &readable);
	FD_SET(ends[1], &writable);
	select(ends[1] + 1, &readable, &writable, NULL, &(struct timeval){3, 0});
	select(FD_SETSIZE, NULL, &writable, NULL, NULL);
	select(0, NULL, NULL, NULL, &(struct timeval){0, 10});
	pselect(ends[1] + 1, &readable, &writable, NULL, &(struct timespec){5, 0}, mask);
	pselect(ends[1] + 1, &readable, &writable, NULL, NULL, NULL);
}

int main(void)
{
	sigset_t mask;
	int ends[2];

	if (pipe(ends) || sigemptyset(&mask) || sigaddset(&mask, SIGUSR1))
		return 99;
	poll_pipe(ends, &mask);
	select_pipe(ends, &mask);
	return 0;
}
