/* sendmsg and recvmsg, their batches, and every kind of control message. */
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#include "family.h"

#define ROOM 512

static char *end;

static void send_control(const void *bytes, size_t size)
{
	struct msghdr message = {.msg_control = memmove(end - size, bytes, size),
				 .msg_controllen = size};

	SYS(sendmsg, -1, &message, 0);
}

static size_t put_control(char *place, int level, int type, size_t size)
{
	struct cmsghdr header = {
		.cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type};

	memcpy(fill(place, CMSG_SPACE(size)), &header, sizeof(header));
	return CMSG_SPACE(size);
}

static void kinds_of_control(void)
{
	static const size_t sizes[] = {0, 1, 4, 8, 12, 16, 24, 32, 48};
	static const int levels[] = {SOL_SOCKET, SOL_IP, SOL_IPV6, -1};
	char bytes[ROOM];

	for (size_t i = 0; i < COUNT(levels); i++) {
		for (int type = 0; type < (i == 0 ? 67 : i == 1 ? 25 : 2); type++) {
			size_t size = 0;

			for (size_t j = 0; j < COUNT(sizes); j++)
				size += put_control(bytes + size, levels[i], type, sizes[j]);
			send_control(bytes, size);
		}
	}
	send_control(bytes, put_control(bytes, SOL_SOCKET, SCM_RIGHTS, 200));
}

/* Lengths that disagree with one another. */
static void broken_controls(void)
{
	char bytes[ROOM];
	size_t first = put_control(bytes, SOL_SOCKET, SCM_RIGHTS, 5);
	size_t both = first + put_control(bytes + first, SOL_SOCKET, SCM_RIGHTS, 8);
	const size_t lengths[] = {
		0, sizeof(struct cmsghdr) - 1, CMSG_LEN(4), both - 1, both + 1, SIZE_MAX / 2};

	for (size_t size = 1; size <= both; size += 3)
		send_control(bytes, size);
	for (size_t i = 0; i < COUNT(lengths); i++)
		send_control(memcpy(bytes, &lengths[i], sizeof(size_t)), both);
	SYS(sendmsg, -1, EDGE(struct msghdr, .msg_control = end - 24, .msg_controllen = 25), 0);
	SYS(sendmsg, -1, EDGE(struct msghdr, .msg_controllen = 24), 0);
}

static void bad_headers(void)
{
	struct iovec *parts = EDGE(struct iovec, "text", 4);
	struct msghdr wild = {end, -1U, unreadable(), WILD, end, WILD, -1};

	SYS(sendmsg, JUNK(-1), NULL, JUNK(-1));
	SYS(sendmsg, -1, end - 4, 0);
	SYS(sendmsg, -1, &wild, 0);
	SYS(sendmsg, -1, EDGE(struct msghdr, .msg_iov = parts), 0);
	SYS(sendmsg, -1, EDGE(struct msghdr, .msg_iov = parts, .msg_iovlen = 2), 0);
	SYS(recvmsg, JUNK(-1), NULL, JUNK(MSG_PEEK));
	SYS(recvmsg, -1, end - 4, 0);
	SYS(recvmsg, -1, &wild, 0);
	SYS(sendmmsg, JUNK(-1), NULL, JUNK(0), JUNK(0));
	SYS(sendmmsg, -1, end, 0, 0);
	SYS(sendmmsg, -1, end, 1, 0);
	SYS(sendmmsg, -1, EDGE(struct mmsghdr, .msg_len = 1), JUNK(2), 0);
	SYS(sendmmsg, -1, at_edge(40 * sizeof(struct mmsghdr)), 40, 0);
	SYS(recvmmsg, JUNK(-1), NULL, JUNK(-1), JUNK(0), NULL);
	SYS(recvmmsg, -1, EDGE(struct mmsghdr, .msg_len = 1), 1, 0, EDGE(struct timespec, -1, -1));
	SYS(recvmmsg, -1, end, 1, 0, end);
#ifdef __NR_recvmmsg_time64
	SYS(recvmmsg_time64, -1, end, 1, 0, ((int64_t[]){INT64_MIN, 5}));
#endif
}

static void batches(void)
{
	struct sockaddr_un name = {AF_UNIX, "\0systrail-messages"}, from[3];
	char text[3][8], control[3][64];
	struct iovec sent[] = {{"one", 3}, {"and two more", 12}, {end, 1}};
	struct iovec room[] = {{text[0], 8}, {text[1], 2}, {text[2], 8}};
	struct mmsghdr out[] = {{.msg_hdr = {&name, 20, sent, 1, NULL, 0, 0}},
				{.msg_hdr = {&name, 20, sent, 2, NULL, 0, 0}},
				{.msg_hdr = {&name, 20, sent, 3, NULL, 0, 0}}};
	struct mmsghdr in[] = {{.msg_hdr = {&from[0], sizeof(*from), room, 1, control[0], 64, 0}},
			       {.msg_hdr = {&from[1], 4, room + 1, 2, control[1], 20, 0}},
			       {.msg_hdr = {NULL, 0, room, 1, NULL, 0, 0}}};
	long fd = SYS(socket, AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0);

	SYS(bind, fd, &name, 20);
	SYS(setsockopt, fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
	SYS(sendmmsg, fd, out, COUNT(out), 0);
	SYS(recvmmsg, fd, in, 0, 0, NULL);
	SYS(recvmmsg, fd, in, COUNT(in), 0, EDGE(struct timespec, 0));
	SYS(sendmmsg, fd, out, 2, MSG_DONTWAIT);
	SYS(recvmmsg, fd, in + 1, 1, MSG_PEEK | MSG_TRUNC, NULL);
	SYS(recvmsg, fd, &in[2].msg_hdr, MSG_TRUNC);
	SYS(recvmsg, fd, &in[0].msg_hdr, 0);
	SYS(recvmmsg, fd, in, 1, 0, EDGE(struct timespec, 1, 2));
}

/* The numbers that arrive were last those of other files. */
static void descriptors(int with_credentials)
{
	union {
		struct cmsghdr header;
		char room[ROOM];
	} control = {{CMSG_LEN(3 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
	struct mmsghdr message = {
		.msg_hdr = {.msg_control = &control, .msg_controllen = control.header.cmsg_len}};
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair))
		abort();
	int sent[] = {open("/dev/zero", O_RDONLY), open("/", O_RDONLY), pair[0]};

	memcpy(CMSG_DATA(&control.header), sent, sizeof(sent));
	SYS(setsockopt, pair[1], SOL_SOCKET, SO_PASSCRED, &with_credentials, sizeof(int));
	SYS(sendmsg, pair[0], &message.msg_hdr, 0);
	SYS(sendmmsg, pair[0], &message, 1, 0);
	close(sent[0]);
	close(sent[1]);
	close(open("/dev/null", O_RDONLY));
	message.msg_hdr.msg_controllen = sizeof(control);
	SYS(recvmsg, pair[1], &message.msg_hdr, 0);
	SYS(recvmmsg, pair[1], &message, 1, 0, NULL);
}

int main(void)
{
	end = (char *)at_edge(ROOM) + ROOM;
	become_nobody();
	kinds_of_control();
	broken_controls();
	bad_headers();
	batches();
	descriptors(0);
	descriptors(1);
	return 0;
}
