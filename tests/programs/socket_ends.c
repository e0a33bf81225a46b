/* Seeks on each kind of socket, in each state, and prints what -yy should say of it. */
#include <linux/netlink.h>
#include <netinet/in.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

__attribute__((format(printf, 2, 3))) static void expect(int fd, const char *format, ...)
{
	va_list values;

	lseek(fd, 0, SEEK_SET);
	printf("lseek(%d<", fd);
	va_start(values, format);
	vprintf(format, values);
	va_end(values);
	puts(">");
}

static unsigned long inode_of(int fd)
{
	struct stat status = {0};

	fstat(fd, &status);
	return status.st_ino;
}

/* Both versions of the address have the port in the same place. */
static unsigned port_of(int fd)
{
	struct sockaddr_in address = {0};

	getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
	return ntohs(address.sin_port);
}

static void internet(struct sockaddr *address, socklen_t size, const char *version,
		     const char *host)
{
	int server = socket(address->sa_family, SOCK_STREAM, 0);
	int client = socket(address->sa_family, SOCK_STREAM, 0);
	int datagram = socket(address->sa_family, SOCK_DGRAM, 0);

	if (bind(server, address, size) || bind(datagram, address, size))
		return;
	expect(datagram, "UDP%s:[%s:%u]", version, host, port_of(datagram));
	expect(server, "TCP%s:[%lu]", version, inode_of(server));
	if (listen(server, 1) || getsockname(server, address, &size) ||
	    connect(client, address, size))
		return;
	unsigned near = port_of(client), far = port_of(server);

	expect(server, "TCP%s:[%s:%u]", version, host, far);
	expect(client, "TCP%s:[%s:%u->%s:%u]", version, host, near, host, far);
	expect(accept(server, NULL, NULL), "TCP%s:[%s:%u->%s:%u]", version, host, far, host, near);
}

/* The socket is still the one that had that peer. */
static void outlive_peer(void)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return;
	unsigned long own = inode_of(ends[0]), peer = inode_of(ends[1]);
	char protocol[32] = "";

	fgetxattr(ends[0], "system.sockprotoname", protocol, sizeof(protocol) - 1);
	/* Before Linux 5.15 it has the name of a datagram socket, which may change its peer. */
	if (strcmp(protocol, "UNIX-STREAM") != 0)
		return;
	expect(ends[0], "%s:[%lu->%lu]", protocol, own, peer);
	close(ends[1]);
	expect(ends[0], "%s:[%lu->%lu]", protocol, own, peer);
}

static void local(void)
{
	struct sockaddr_un address = {AF_UNIX, "door"};
	int server = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	int client = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	if (bind(server, (struct sockaddr *)&address, sizeof(address)) || listen(server, 1) ||
	    connect(client, (struct sockaddr *)&address, sizeof(address)))
		return;
	expect(server, "UNIX:[%lu,\"door\"]", inode_of(server));
	expect(client, "UNIX:[%lu]", inode_of(client));
	int served = accept(server, NULL, NULL);

	expect(client, "UNIX:[%lu->%lu]", inode_of(client), inode_of(served));
	expect(served, "UNIX:[%lu->%lu,\"door\"]", inode_of(served), inode_of(client));
	unlink(address.sun_path);
}

static void netlink(void)
{
	struct sockaddr_nl address = {.nl_family = AF_NETLINK};
	int fd = socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);

	expect(fd, "NETLINK:[%lu]", inode_of(fd));
	if (!bind(fd, (struct sockaddr *)&address, sizeof(address)) &&
	    !getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof(address)}))
		expect(fd, "NETLINK:[ROUTE:%u]", address.nl_pid);
}

int main(void)
{
	struct sockaddr_in four = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};

	internet((struct sockaddr *)&four, sizeof(four), "", "127.0.0.1");
	internet((struct sockaddr *)&six, sizeof(six), "v6", "[::1]");
	local();
	outlive_peer();
	netlink();
	return 0;
}
