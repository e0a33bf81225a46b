/* Calls whose arguments are hard to capture. The first argument names one of the scenes. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LONGEST 65536
#define VECTORS 1024
/* Never open, so that a write to it does nothing. */
#define NO_FD 900

static char *pages(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void large(long unused)
{
	static struct iovec vectors[VECTORS];
	static char numbers[VECTORS][8];
	static char bytes[LONGEST + 3];
	int file = memfd_create("large", 0);

	(void)unused;
	memset(bytes, 'a', sizeof(bytes));
	memcpy(bytes + 3 + LONGEST - 3, "end", 3); /* NOLINT(bugprone-not-null-terminated-result) */
	syscall(SYS_pwrite64, file, bytes + 3, LONGEST, 0);
	syscall(SYS_pread64, file, pages((size_t)2 * LONGEST) + 5, LONGEST + 100, 0);
	for (int i = 0; i < VECTORS; i++)
		vectors[i] = (struct iovec){numbers[i], (size_t)sprintf(numbers[i], "<%d>", i)};
	syscall(SYS_writev, file, vectors, VECTORS);
}

static void edges(long unused)
{
	size_t size = (size_t)getpagesize();
	char *end = pages(2 * size) + size;
	int file = memfd_create("untouched", 0);

	(void)unused;
	munmap(end, size);
	syscall(SYS_chdir,
		memcpy(end - sizeof("/missing/last"), "/missing/last", sizeof("/missing/last")));
	syscall(SYS_write, NO_FD, end - 5, 4);
	syscall(SYS_chdir, "/missing/\xd0\xbf\xd1\x83\xd1\x82\xd1\x8c/\xe9\x81\x93");
	syscall(SYS_chdir, end);
	syscall(SYS_pwrite64, file, "/missing/untouched", sizeof("/missing/untouched"), 0);
	syscall(SYS_chdir, mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0));
}

/* Each buffer spells its call's own last argument. */
static void numbered(long count)
{
	/* Its start lies in one page, so that a short copy of it makes a record of one size. */
	_Alignas(64) char bytes[2000];

	memset(bytes, ' ', sizeof(bytes));
	for (long i = 0; i < count; i++) {
		sprintf(bytes, "%ld ", i);
		syscall(SYS_pwrite64, NO_FD, bytes, sizeof(bytes), i);
	}
}

static void numbered_on_cue(long count)
{
	close(creat("ready", 0600));
	while (access("go", F_OK))
		usleep(10000);
	numbered(count);
}

/* Floods the rings on cue, and then keeps using a file that it had open before. */
static void flood_beside_file(long count)
{
	int file = creat("data", 0600);

	numbered_on_cue(count);
	close(creat("flooded", 0600));
	for (;;) {
		lseek(file, 0, SEEK_END);
		usleep(20000);
	}
}

static void say(const char *whose)
{
	char secret[64];

	syscall(SYS_write, NO_FD, secret, sprintf(secret, "written by the %s", whose));
	sprintf(secret, "/named by the %s", whose);
	syscall(SYS_chdir, secret);
}

static void parent_and_child(long unused)
{
	(void)unused;
	if (!fork()) {
		say("child");
		_exit(0);
	}
	wait(NULL);
	say("parent");
}

static void *exec_from_thread(void *unused)
{
	execl("/proc/self/exe", "capture", "family", NULL);
	return unused;
}

static void thread_exec(long unused)
{
	pthread_t thread;

	(void)unused;
	pthread_create(&thread, NULL, exec_from_thread, NULL);
	pause();
}

static void *change_pause(void *pause)
{
	usleep(50000);
	((struct timespec *)pause)->tv_sec = 999;
	close(creat("changed", 0600));
	return NULL;
}

/* With a thread, that changes the time while the call blocks, and is gone soon after. With 2, the
 * time is on the stack. */
static void long_sleep(long with_thread)
{
	static struct timespec global;
	struct timespec local;
	struct timespec *pause = with_thread == 1 ? &global : &local;
	pthread_t thread;

	*pause = (struct timespec){100, 7};
	if (with_thread)
		pthread_create(&thread, NULL, change_pause, pause);
	syscall(SYS_nanosleep, pause, with_thread == 2 ? pause : NULL);
}

/* Uses descriptors that came through a link, a socket and a pidfd, while their file changes. */
static void files(long unused)
{
	int pair[2];
	int file = open("link/file", O_RDONLY);
	union {
		struct cmsghdr head;
		char room[CMSG_SPACE(sizeof(int))];
	} control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
	struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof(control)};
	int received;

	(void)unused;
	lseek(file, 1, SEEK_SET);
	socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
	memcpy(CMSG_DATA(&control.head), &file, sizeof(file));
	sendmsg(pair[0], &message, 0);
	recvmsg(pair[1], &message, 0);
	memcpy(&received, CMSG_DATA(&control.head), sizeof(received));
	lseek(received, 2, SEEK_SET);
	lseek((int)syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, getpid(), 0), file, 0), 3,
	      SEEK_SET);
	rename("link/file", "link/moved");
	lseek(file, 4, SEEK_SET);
	unlink("link/moved");
	lseek(file, 5, SEEK_SET);
	lseek(open("link", O_TMPFILE | O_RDWR, 0600), 6, SEEK_SET);
	lseek(open("/proc/self/ns/uts", O_RDONLY), 7, SEEK_SET);
	lseek(open("/", O_RDONLY), 0, SEEK_SET);
	lseek(pair[0], 8, SEEK_SET);
	lseek(memfd_create("held", 0), 9, SEEK_SET);
}

#ifdef __x86_64__
/* The numbers of i386, each of which is another call's or no call's on x86-64. */
enum {
	I386_WRITE = 4,
	I386_CHDIR = 12,
	I386_GETPID = 20,
	I386_PAUSE = 29,
	I386_READLINK = 85,
	I386_NANOSLEEP = 162,
	I386_RT_SIGACTION = 174,
	I386_RT_SIGTIMEDWAIT = 177,
	I386_GETRANDOM = 355,
};

static void call32(long nr, long first, long second, long third)
{
	__asm__ volatile("int $0x80"
			 : "+a"(nr)
			 : "b"(first), "c"(second), "d"(third), "S"(sizeof(uint64_t))
			 : "memory", "r8", "r9", "r10", "r11");
}

static char *low_page(const char *text)
{
	char *low = mmap(NULL, 4096, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);

	return memcpy(low, text, strlen(text) + 1);
}

static void int80(long count)
{
	char *low = low_page("/missing/low");

	for (long i = 0; i < count; i++) {
		call32(I386_CHDIR, (long)low, 0, 0);
		syscall(SYS_chdir, "/missing/native");
		usleep(10000);
	}
}

/* Each number is used once by each ABI, where that does no harm. */
static void both_abis(long count)
{
	char *low = low_page("/missing/low");
	char *odd = low_page("/missing/\n");
	int32_t *nap = (int32_t *)low_page("");

	nap[1] = 20 * 1000 * 1000;
	for (long i = 0; i < count; i++) {
		call32(I386_GETPID, 0, 0, 0);
		syscall(I386_GETPID, NO_FD, NULL, 0);
		call32(I386_WRITE, NO_FD, (long)low, 1);
		syscall(I386_WRITE, odd, NULL);
		call32(I386_READLINK, (long)low, (long)odd, 1);
		syscall(I386_READLINK, odd, 0);
		call32(I386_RT_SIGACTION, 1, 0, 0);
		syscall(I386_RT_SIGACTION, NULL, 0);
		call32(I386_GETRANDOM, (long)low, 0, 0);
		syscall(I386_GETRANDOM, 0, 0, 0);
	}
	call32(I386_NANOSLEEP, (long)nap, 0, 0);
	/* Past the time for which systrail waits for an exit. */
	nap[1] = 400 * 1000 * 1000;
	call32(I386_RT_SIGTIMEDWAIT, (long)(nap + 2), 0, (long)nap);
}

/* These 64-bit calls have no witness. */
static void unwitnessed(long count)
{
	for (long i = 0; i < count; i++) {
		syscall(SYS_chdir, "/missing/\n");
		syscall(I386_GETRANDOM, 0, 0, 0);
	}
}

static void getpid32_at_signal(long unused)
{
	sigset_t set;
	int signal;

	(void)unused;
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigprocmask(SIG_BLOCK, &set, NULL);
	sigwait(&set, &signal);
	call32(I386_GETPID, 0, 0, 0);
}

static void pause32(long unused)
{
	(void)unused;
	call32(I386_PAUSE, 0, 0, 0);
}
#endif

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(long number);
	} scenes[] = {
		{"large", large},
		{"edges", edges},
		{"numbered", numbered_on_cue},
		{"flood", flood_beside_file},
		{"family", parent_and_child},
		{"thread-exec", thread_exec},
		{"sleep", long_sleep},
		{"files", files},
#ifdef __x86_64__
		{"int80", int80},
		{"both-abis", both_abis},
		{"unwitnessed", unwitnessed},
		{"getpid32", getpid32_at_signal},
		{"pause32", pause32},
#endif
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
			return 0;
		}
	return 2;
}
