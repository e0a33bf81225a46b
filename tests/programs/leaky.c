/* Leaks in the functions named leak_*, and releases all else in roundabout ways. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define PAGE ((size_t)4096)
#define ROUNDS 5

static void *volatile block;
static volatile int number;

static char *map(size_t pages)
{
	return mmap(NULL, pages * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

APART static void leak_descriptor(void)
{
	number = open("/etc/passwd", O_RDONLY | O_CLOEXEC);
}

APART static void leak_mapping(void)
{
	number = munmap(map(3), PAGE);
}

APART static void leak_block(void)
{
	block = malloc(10);
	block = realloc(block, 5000);
}

APART static void leak_aligned(void)
{
	void *aligned = NULL;

	number = posix_memalign(&aligned, 64, 300);
	number = posix_memalign(&aligned, 3, 300); /* fails */
	block = aligned;
}

APART static void leak_passed(int socket, struct msghdr *message)
{
	number = (int)recvmsg(socket, message, MSG_CMSG_CLOEXEC);
}

static void pass_descriptor(void)
{
	int ends[2];
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};

	*CMSG_FIRSTHDR(&message) = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) || sendmsg(ends[0], &message, 0) != 1)
		abort();
	leak_passed(ends[1], &message);
	close(ends[0]);
	close(ends[1]);
}

static void *close_it(void *fd)
{
	close(*(int *)fd);
	return NULL;
}

APART static void tidy_descriptors(void)
{
	int fd = open("/etc/group", O_RDONLY);
	int copy = dup(fd);
	int ends[2];
	pthread_t thread;

	dup2(fd, STDIN_FILENO);
	close(fd);
	if (pipe(ends))
		abort();
	dup2(ends[0], copy);
	if (!fork())
		_exit(0);
	wait(NULL);
	pthread_create(&thread, NULL, close_it, &copy);
	pthread_join(thread, NULL);
	close(ends[0]);
	close(ends[1]);
}

APART static void tidy_memory(void)
{
	char *pages = mremap(map(1), PAGE, 64 * PAGE, MREMAP_MAYMOVE);

	munmap(pages + PAGE, 63 * PAGE);
	munmap(pages, PAGE);
	block = NULL;
	for (size_t size = 8; size < 1 << 22; size *= 16)
		block = realloc(block, size);
	free(block);
	block = calloc(3, 7);
	free(block);
}

/* With "serve" it goes on for ever. Otherwise its first life leaves all to an exec. */
int main(int argc, char **argv)
{
	if (argc == 1) {
		leak_descriptor();
		leak_mapping();
		leak_block();
		execl(argv[0], argv[0], "again", NULL);
	}
	for (int i = 0; i < ROUNDS || !strcmp(argv[1], "serve"); i++) {
		tidy_descriptors();
		tidy_memory();
		leak_descriptor();
		leak_mapping();
		leak_block();
		leak_aligned();
		pass_descriptor();
		usleep(20000);
	}
	return 0;
}
