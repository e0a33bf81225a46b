/* Small scenes in which a tracer is apt to miss a call, or to tell a wrong value. */
#include <err.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define MANY 100

static const char *argument;

static void await_go(void)
{
	close(creat("ready", 0600));
	while (access("go", F_OK))
		usleep(10000);
}

/* Its low 16 bits are those of getppid. */
static void big_number(void)
{
	syscall(0x10000 + SYS_getppid);
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void brief(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, do_nothing, NULL);
	pthread_join(thread, NULL);
	_exit(3);
}

static pthread_barrier_t renamed;

static void *work_once_renamed(void *unused)
{
	pthread_barrier_wait(&renamed);
	(void)!chdir("/none/thread");
	return unused;
}

static void take_name(void)
{
	pthread_t thread;

	pthread_barrier_init(&renamed, NULL, 2);
	pthread_create(&thread, NULL, work_once_renamed, NULL);
	(void)!chdir("/none/before");
	prctl(PR_SET_NAME, argument);
	(void)!chdir("/none/after");
	pthread_barrier_wait(&renamed);
	pthread_join(thread, NULL);
}

static void long_poll(void)
{
	struct pollfd list[MANY];

	for (int i = 0; i < MANY; i++)
		list[i] = (struct pollfd){i == MANY - 1 ? open(argument, O_RDONLY) : -1, POLLIN, 0};
	poll(list, MANY, 0);
	poll(list, MANY - 1, 0);
}

static void select_renamed(void)
{
	int fd = dup2(creat("old", 0600), 70);
	fd_set set;

	FD_ZERO(&set);
	FD_SET(fd, &set);
	rename("old", "new");
	select(fd + 1, NULL, &set, NULL, NULL);
}

static void batches(void)
{
	char bytes[] = "seven..";
	struct iovec vector = {bytes, 7};
	struct mmsghdr list[3];
	int ends[2];

	for (int i = 0; i < 3; i++)
		list[i] = (struct mmsghdr){{.msg_iov = &vector, .msg_iovlen = 1}, 0};
	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) || sendmmsg(ends[0], list, 3, 0) != 3 ||
	    recvmmsg(ends[1], list, 2, 0, NULL) != 2)
		err(1, "batches");
}

static void many_futexes(void)
{
	static uint32_t words[MANY];
	struct futex_waitv list[MANY];

	for (int i = 0; i < MANY; i++)
		list[i] = (struct futex_waitv){.uaddr = (uintptr_t)&words[i], .flags = FUTEX_32};
	printf("%p\n", (void *)&words[MANY - 1]);
	syscall(SYS_futex_waitv, list, MANY, 0, &(struct timespec){0}, CLOCK_MONOTONIC);
}

static void *overwrite(void *time)
{
	usleep(100000);
	((struct timespec *)time)->tv_sec = 999;
	return NULL;
}

/* The page is absent as the call begins, and another thread writes to it during the call. */
static void overwritten(void)
{
	struct timespec pause = {0, 400000000};
	int fd = memfd_create("pause", 0);
	pthread_t thread;

	if (write(fd, &pause, sizeof(pause)) < 0)
		err(1, "write");
	void *time = mmap(NULL, sizeof(pause), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	pthread_create(&thread, NULL, overwrite, time);
	syscall(SYS_futex, &(uint32_t){0}, FUTEX_WAIT, 0, time);
}

/* Both ports are among those that the kernel gives to clients. */
static void old_connection(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct sockaddr *any = (struct sockaddr *)&address;
	socklen_t size = sizeof(address);
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	int client = socket(AF_INET, SOCK_STREAM, 0);
	char byte;

	if (bind(listener, any, size) || listen(listener, 1) || getsockname(listener, any, &size) ||
	    connect(client, any, size))
		err(1, "connect");
	int server = accept(listener, NULL, NULL);

	await_go();
	if (write(client, "!", 1) != 1 || read(server, &byte, 1) != 1)
		err(1, "read");
}

static void spin(void)
{
	await_go();
	while (clock() < CLOCKS_PER_SEC / 2)
		for (volatile int i = 0; i < 100000; i++)
			continue;
	close(creat("done", 0600));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{"big_number", big_number},	    {"brief", brief},
		{"take_name", take_name},	    {"long_poll", long_poll},
		{"select_renamed", select_renamed}, {"batches", batches},
		{"many_futexes", many_futexes},	    {"overwritten", overwritten},
		{"old_connection", old_connection}, {"spin", spin},
	};

	argument = argv[argc - 1];
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) != 0)
			continue;
		scenes[i].play();
		return 0;
	}
	errx(2, "usage: easily_missed SCENE [ARGUMENT]");
}
