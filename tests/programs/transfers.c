/* Moves bytes by every call that -e read and -e write dump: written to 7, and read from 8. */
#include <sys/socket.h>
#include <sys/uio.h>

#include "family.h"

#define LARGE 3000000

static char room[LARGE];
static char text[] = "bytes that go on past -s, and past a line\0\t\n\177\377";

static void through_a_file(void)
{
	struct iovec sent[] = {{text, 3}, {text, sizeof(text)}, {text, 16}, {text, 0}};
	struct iovec taken[] = {{room, 5}, {room + 8, 100}, {room + 200, 8}, {room + 5, 0}};
	int file = memfd_create("transfers", 0);

	dup2(file, 7);
	dup2(file, 8);
	for (size_t size = 0; size < 19; size += 1 + size % 4)
		SYS(write, 7, text, size);
	SYS(write, 7, unreadable(), 1);
	SYS(write, file, text, 2);
	SYS(pwrite64, 7, text, sizeof(text), WIDE(0));
	SYS(writev, 7, sent, COUNT(sent));
	SYS(writev, 7, NULL, 1);
	SYS(pwritev, 7, sent, 3, 0, 0);
	SYS(pwritev2, 7, sent, 1, 0, 0, 0);
	lseek(8, 0, SEEK_SET);
	SYS(read, 8, room, 40);
	SYS(readv, 8, taken, COUNT(taken));
	SYS(read, 8, room, 40);
	SYS(read, 8, room, 40);
	SYS(pread64, 8, room, 17, WIDE(1));
	SYS(pread64, 8, unreadable(), 17, WIDE(1));
	SYS(preadv, 8, taken, 3, 100, 0);
	SYS(preadv2, 8, taken, 1, 0, 0, 0);
	SYS(pwrite64, 7, fill(room, 5000), 5000, WIDE(0));
	SYS(pread64, 8, room + 1, sizeof(room) - 1, WIDE(0));
}

static void through_a_socket(void)
{
	struct iovec sent[] = {{text, 3}, {text, sizeof(text)}};
	struct iovec taken[] = {{room, 4}, {room + 8, 100}, {room + 200, 100}};
	struct mmsghdr out[] = {{.msg_hdr = {.msg_iov = sent, .msg_iovlen = 2}},
				{.msg_hdr = {.msg_iov = sent, .msg_iovlen = 1}}};
	struct mmsghdr in[] = {{.msg_hdr = {.msg_iov = taken, .msg_iovlen = 2}},
			       {.msg_hdr = {.msg_iov = taken + 2, .msg_iovlen = 1}},
			       {.msg_hdr = {.msg_iov = taken, .msg_iovlen = 1}}};
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, pair))
		abort();
	dup2(pair[0], 7);
	dup2(pair[1], 8);
	SYS(sendto, 7, text, sizeof(text), 0, NULL, 0);
	SYS(recvfrom, 8, room, 100, 0, NULL, NULL);
	SYS(sendmsg, 7, &out->msg_hdr, 0);
	SYS(recvmsg, 8, &in->msg_hdr, 0);
	SYS(recvmsg, 8, &in->msg_hdr, 0);
	SYS(sendmmsg, 7, out, COUNT(out), 0);
	SYS(recvmmsg, 8, in, COUNT(in), 0, NULL);
	close(7);
	SYS(write, 7, text, 4);
	SYS(writev, 7, sent, 1);
	SYS(sendmsg, 7, &out->msg_hdr, 0);
	SYS(mq_timedsend, 7, text, 4, 0, NULL);
	SYS(vmsplice, 7, sent, 1, 0);
}

/* With an argument, it writes that many bytes twice: alone, and after an empty buffer. */
int main(int argc, char **argv)
{
	if (argc > 1) {
		size_t size = strtoul(argv[1], NULL, 0) % (LARGE + 1);
		struct iovec buffers[] = {{room, 0}, {fill(room, size), size}};

		return dup2(memfd_create("large", 0), 7) < 0 || write(7, room, size) < 0 ||
		       writev(7, buffers, COUNT(buffers)) < 0;
	}
	through_a_file();
	through_a_socket();
	return 0;
}
