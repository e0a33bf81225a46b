/* Moves bytes through files, pipes and a terminal, and waits for them. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

static void transfers(int file, const int ends[2])
{
	char first[3];
	char second[64];
	struct iovec in[] = {{first, sizeof(first)}, {second, sizeof(second)}};
	struct iovec out[] = {{"one\n", 4}, {"", 0}, {"\0\1\3778\0017", 6}};
	off64_t offset = 2;

	write(file, "exactly thirty-two bytes of text", 32);
	write(file, "a line that is longer than the limit of -s\n", 43);
	pwrite(file, "\033[2J", 4, 100);
	pread(file, second, sizeof(second), 98);
	lseek(file, -4, SEEK_END);
	read(file, second, sizeof(second));
	read(file, second, sizeof(second));
	readv(ends[0], in, 2);
	writev(ends[1], out, 3);
	readv(ends[0], in, 2);
	pwritev2(file, out, 1, 8, RWF_DSYNC);
	preadv(file, in, 1, 8);
	sendfile64(ends[1], file, &offset, 5);
	splice(ends[0], NULL, file, &offset, 2, SPLICE_F_MOVE);
	posix_fadvise(file, 0, 4096, POSIX_FADV_SEQUENTIAL);
	fallocate(file, FALLOC_FL_KEEP_SIZE, 0, 1L << 20);
	fdatasync(file);
	close(dup3(file, 30, O_CLOEXEC));
}

static void waits(const int ends[2])
{
	struct pollfd list[] = {{ends[0], POLLIN | POLLPRI, 0}, {-1, 0, 0}, {ends[1], POLLOUT, 0}};
	struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.u64 = 0x100000007};
	int poller = epoll_create1(EPOLL_CLOEXEC);
	fd_set readable;
	fd_set writable;
	sigset_t mask;

	sigemptyset(&mask);
	sigaddset(&mask, SIGUSR1);
	poll(list, 3, 100);
	poll(&list[1], 1, 1);
	ppoll(list, 1, &(struct timespec){5, 0}, &mask);
	FD_ZERO(&readable);
	FD_SET(ends[0], &readable);
	FD_SET(ends[1], &readable);
	writable = readable;
	pselect(ends[1] + 1, &readable, &writable, NULL, &(struct timespec){5, 0}, &mask);
	epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event);
	epoll_wait(poller, &event, 1, -1);
	epoll_pwait(poller, &event, 1, 0, &mask);
	epoll_ctl(poller, EPOLL_CTL_DEL, ends[0], NULL);
	eventfd_write(eventfd(3, EFD_SEMAPHORE), 1);
}

static void terminal(void)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY);
	struct winsize size = {.ws_row = 24, .ws_col = 80};
	struct termios modes;
	int waiting;

	unlockpt(master);
	tcgetattr(master, &modes);
	cfmakeraw(&modes);
	tcsetattr(master, TCSAFLUSH, &modes);
	ioctl(master, TIOCSWINSZ, &size);
	ioctl(master, TIOCGWINSZ, &size);
	ioctl(master, FIONREAD, &waiting);
	tcflush(master, TCIOFLUSH);
	ioctl(master, _IOW(0xee, 0x99, int), 0);
}

int main(void)
{
	int ends[2];

	if (pipe2(ends, O_NONBLOCK))
		return 1;
	transfers(memfd_create("scratch", MFD_CLOEXEC), ends);
	waits(ends);
	terminal();
	return 0;
}
