/* Talks to itself over each family of socket. */
#include <arpa/inet.h>
#include <linux/netlink.h>
#include <netinet/tcp.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void stream(void *address, socklen_t size)
{
	int family = *(sa_family_t *)address;
	int server = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	int client = socket(family, SOCK_STREAM, 0);
	struct sockaddr_storage peer;
	socklen_t peer_size = sizeof(peer);
	char text[64];

	if (bind(server, address, size) || listen(server, 5))
		return;
	getsockname(server, address, &size);
	(void)connect(client, address, size);
	int served = accept4(server, (struct sockaddr *)&peer, &peer_size, SOCK_NONBLOCK);

	send(client, "GET /\r\n", 7, MSG_NOSIGNAL);
	shutdown(client, SHUT_WR);
	recv(client, text, sizeof(text), MSG_DONTWAIT);
	close(served);
	close(client);
	close(server);
}

static void options(void)
{
	int fd = socket(AF_INET, SOCK_STREAM, IPPROTO_TCP);
	int value = 1;
	socklen_t size = sizeof(value);

	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &value, size);
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &value, size);
	setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 5}, sizeof(struct linger));
	setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", 4);
	getsockopt(fd, SOL_SOCKET, SO_ERROR, &value, &size);
	getsockopt(fd, IPPROTO_IP, IP_TTL, &value, &size);
	close(fd);
}

static void datagrams(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct sockaddr_nl netlink = {.nl_family = AF_NETLINK, .nl_groups = 1};
	struct iovec part = {"twice", 5};
	struct mmsghdr batch[2] = {{.msg_hdr = {&address, sizeof(address), &part, 1, NULL, 0, 0}}};
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t size = sizeof(address);
	char text[4];

	(void)bind(fd, (struct sockaddr *)&address, size);
	getsockname(fd, (struct sockaddr *)&address, &size);
	sendto(fd, "datagram", 8, 0, (struct sockaddr *)&address, size);
	recvfrom(fd, text, sizeof(text), MSG_TRUNC, (struct sockaddr *)&address, &size);
	batch[1] = batch[0];
	sendmmsg(fd, batch, 2, 0);
	part = (struct iovec){text, sizeof(text)};
	recvmmsg(fd, batch, 1, 0, NULL);
	(void)bind(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE), (struct sockaddr *)&netlink,
		   sizeof(netlink));
}

static void pass_descriptor(void)
{
	union {
		char bytes[CMSG_SPACE(sizeof(int))];
		struct cmsghdr header;
	} control = {.header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
	char text[] = "hello";
	struct iovec parts[] = {{text, 2}, {text + 2, 3}};
	struct msghdr message = {NULL, 0, parts, 2, &control, sizeof(control), 0};
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair))
		return;
	memcpy(CMSG_DATA(&control.header), &pair[0], sizeof(int));
	sendmsg(pair[0], &message, 0);
	(void)recvmsg(pair[1], &message, MSG_CMSG_CLOEXEC);
	(void)recvmsg(pair[1], &message, MSG_DONTWAIT);
}

int main(void)
{
	struct sockaddr_in in = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct sockaddr_in6 in6 = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
	struct sockaddr_un path = {.sun_family = AF_UNIX, .sun_path = "family.socket"};
	struct sockaddr_un abstract = {.sun_family = AF_UNIX, .sun_path = "\0systrail-test"};

	stream(&in, sizeof(in));
	stream(&in6, sizeof(in6));
	stream(&path, sizeof(path));
	unlink("family.socket");
	(void)connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&abstract,
		      offsetof(struct sockaddr_un, sun_path) + 14);
	options();
	datagrams();
	pass_descriptor();
	return 0;
}
