/* Passes kernel addresses, unmapped pages, wild lengths and terminal escapes. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* The first argument, if there is one, is the address of something readable in the kernel. */
int main(int argc, char **argv)
{
	char *kernel = (char *)(argc > 1 ? strtoull(argv[1], NULL, 16) : 0xffffffff81000000);
	size_t page = (size_t)getpagesize();
	char *area =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *edge = area + page;
	struct iovec vector = {kernel, 16};
	struct msghdr message = {kernel, 16, (struct iovec *)kernel, SIZE_MAX, kernel, SIZE_MAX, 0};
	char *words[] = {kernel, edge, NULL};
	int sink = open("/dev/null", O_WRONLY);

	if (area == MAP_FAILED || munmap(edge, page))
		return 1;
	memset(area, 'e', page);
	syscall(SYS_write, 100, kernel, 16);
	syscall(SYS_openat, 101, kernel, O_RDONLY);
	syscall(SYS_writev, 102, &vector, 1);
	syscall(SYS_sendmsg, 103, &message, 0);
	syscall(SYS_connect, 104, kernel, 16);
	syscall(SYS_execve, "/nonexistent", words, kernel);
	syscall(SYS_write, 105, edge, 8);
	syscall(SYS_write, 106, edge - 4, SIZE_MAX);
	syscall(SYS_openat, 107, edge - 4, O_RDONLY);
	syscall(SYS_writev, 108, edge, SIZE_MAX);
	syscall(SYS_connect, 109, area, -1);
	/* This one succeeds, though the kernel never reads the buffer. */
	syscall(SYS_write, sink, edge, 12345);
	syscall(SYS_write, 110, "\033]0;title\a\033[2J\r\x9b", 16);
	syscall(SYS_faccessat, 111, "\033[31m\n+++ exited with 9 +++", F_OK);
	syscall(999, 1, 2, 3, 4, 5, 6);
	return 0;
}
