/* Socket addresses of every family and length, and the protocols of every family. */
#include <arpa/inet.h>
#include <netax25/ax25.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <linux/net.h>

#include "family.h"

#define FAMILIES (AF_MCTP + 3)
#define NO_SOCKET_TYPE 0xf
#define LARGEST (sizeof(struct sockaddr_storage) + 2)

static char *room;

static void offer(const void *address, size_t size)
{
	SYS(connect, JUNK(-1), memcpy(room - size, address, size), JUNK(size));
}

/* What follows the family: a pattern, zeros, small numbers of three widths, or text. */
static void make_address(uint8_t *bytes, sa_family_t family, unsigned kind)
{
	memset(bytes, 0, LARGEST);
	if (kind == 0)
		fill(bytes, LARGEST);
	for (size_t i = 0; kind >= 2 && i < LARGEST; i++) {
		const uint8_t values[] = {1,	i % 2 ? 0 : i / 2 % 7, i % 4 ? 0 : 1, 'A' + i % 26,
					  0xff, ('A' + i % 26) << 1};

		bytes[i] = values[kind - 2];
	}
	memcpy(bytes, &family, sizeof(family));
}

static void every_family(void)
{
	static const sa_family_t known[] = {
		AF_UNIX,    AF_INET,   AF_AX25,	     AF_IPX,	 AF_X25,	AF_INET6,
		AF_NETLINK, AF_PACKET, AF_BLUETOOTH, AF_RXRPC,	 AF_IEEE802154, AF_ALG,
		AF_NFC,	    AF_VSOCK,  AF_XDP,	     AF_QIPCRTR, AF_MCTP};
	static const size_t sizes[] = {14, 96, 2,  3,  4,  6,  8,  10, 12,
				       16, 18, 20, 23, 24, 25, 36, 88};
	uint8_t bytes[LARGEST];

	for (sa_family_t family = 0; family < FAMILIES; family++) {
		make_address(bytes, family, 0);
		offer(bytes, LARGEST);
	}
	for (size_t i = 0; i < COUNT(known); i++) {
		for (unsigned kind = 0; kind < 8; kind++) {
			make_address(bytes, known[i], kind);
			for (size_t j = 0; j < (kind ? 2 : COUNT(sizes)); j++)
				offer(bytes, sizes[j]);
		}
	}
}

static void internet(void)
{
	static const char *const hosts[] = {"::1", "fe80::1", "ff02::1", "ff05::1",
					    "::ffff:1.2.3.4"};
	struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_scope_id = 1};

	for (size_t i = 0; i < COUNT(hosts); i++) {
		inet_pton(AF_INET6, hosts[i], &address.sin6_addr);
		offer(&address, sizeof(address));
	}
}

/* A call sign is six characters, each shifted left, and the number of a station. */
static void radio(void)
{
	static const char *const signs[] = {"N0CALL", "AB1   ", "      ",  " A B  ",
					    "ab1   ", "A*B/  ", "A\"\\~  "};
	struct full_sockaddr_ax25 address = {.fsa_ax25.sax25_family = AF_AX25};
	char *call = address.fsa_ax25.sax25_call.ax25_call;

	for (size_t i = 0; i < 2 * COUNT(signs); i++) {
		for (size_t j = 0; j < 6; j++)
			call[j] = (char)(signs[i / 2][j] << 1);
		call[6] = i % 2 ? 0x1e + i % 4 * 0x20 - 0x20 : 0;
		address.fsa_ax25.sax25_ndigis = (int)i % 3;
		address.fsa_digipeater[0] = address.fsa_ax25.sax25_call;
		offer(&address, i % 4 ? sizeof(address) : sizeof(address.fsa_ax25));
	}
}

/* Values with names, in each 16 bits of the address in turn. */
static void named_values(void)
{
	static const uint16_t values[] = {2,	3,    7,    0x21,   0x40,  0x7f,
					  0x80, 0x81, 0xff, 0x1001, 0xfffe};

	for (size_t i = 0; i < COUNT(values); i++) {
		uint16_t v = values[i];

		offer((uint16_t[]){AF_BLUETOOTH, v, v}, 6);
		offer((uint16_t[]){AF_BLUETOOTH, v, 1, 2, 3, v, v}, 14);
		offer((uint16_t[10]){AF_IEEE802154, 0, 2 + i % 2, 0, v, v}, 20);
		offer((uint16_t[18]){AF_RXRPC, 2499 + i, SOCK_DGRAM, 4 * i,
				     i % 3 ? AF_INET : AF_INET6, v},
		      36);
	}
}

static void bad_pointers(void)
{
	struct sockaddr_un *name = EDGE(struct sockaddr_un, AF_UNIX, "\0systrail-addresses");
	long fd = SYS(socket, AF_UNIX, SOCK_STREAM, 0);
	int *size = EDGE(int, 0);

	SYS(bind, -1, NULL, 16);
	SYS(bind, -1, unreadable(), 16);
	SYS(bind, -1, name, sizeof(*name) + 1);
	SYS(bind, -1, name, -1);
	SYS(bind, -1, name, 0);
	SYS(bind, -1, name, 1);
	SYS(bind, fd, name, 21);
	for (int given = -1; given < 24; given += given < 4 ? 1 : 9) {
		*size = given;
		SYS(getsockname, JUNK(fd), room - MAX(given, 0), size);
	}
	SYS(getsockname, fd, name, NULL);
	SYS(getsockname, fd, NULL, size);
	SYS(getsockname, fd, name, unreadable());
	SYS(getpeername, fd, name, size);
	SYS(accept4, fd, name, size, JUNK(-1));
	SYS(accept4, fd, NULL, NULL, JUNK(SOCK_CLOEXEC));
	SYS(recvfrom, fd, name, 1, JUNK(-1), name, size);
	SYS(recvfrom, fd, NULL, WILD, 0, NULL, NULL);
	SYS(recvfrom, fd, NULL, 0, 0, NULL, size);
	SYS(sendto, -1, name, 1, JUNK(0), NULL, JUNK(-1));
	SYS(listen, JUNK(-1), JUNK(-1));
	SYS(shutdown, JUNK(-1), JUNK(3));
	close((int)fd);
}

/* With no such type the kernel refuses at once, and loads no module. */
static void protocols(void)
{
	static const int named[][2] = {
		{AF_INET, 144},	   {AF_NETLINK, 23}, {AF_AX25, 9},   {AF_CAN, 8},  {AF_SMC, 2},
		{AF_BLUETOOTH, 8}, {AF_ISDN, 39},    {AF_PHONET, 3}, {AF_CAIF, 6}, {AF_NFC, 2}};

	for (int family = 0; family < FAMILIES; family++) {
		SYS(socket, family, JUNK(NO_SOCKET_TYPE), 0);
		SYS(socket, family, NO_SOCKET_TYPE | SOCK_NONBLOCK, JUNK(-2));
	}
	for (size_t i = 0; i < COUNT(named); i++)
		for (int protocol = 0; protocol <= named[i][1]; protocol++)
			SYS(socket, named[i][0], NO_SOCKET_TYPE, protocol);
	for (int type = 0; type < 12; type++)
		SYS(socketpair, JUNK(-1), JUNK(type | 0x100), JUNK(-type), NULL);
	SYS(socket, AF_PACKET, NO_SOCKET_TYPE, htons(3));
	SYS(socket, AF_PACKET, NO_SOCKET_TYPE, htons(0x88cc));
	SYS(socket, AF_PACKET, NO_SOCKET_TYPE, 0x10008);
}

static void packed_calls(void)
{
#ifdef __NR_socketcall
	const long words[] = {-1, 0, 0, 0, 0, 0};

	for (int call = 0; call <= SYS_SENDMMSG + 1; call++) {
		SYS(socketcall, call, words);
		SYS(socketcall, call, NULL);
		SYS(socketcall, call, EDGE(long, -1));
	}
	SYS(socketcall, -1, words);
#endif
}

int main(void)
{
	room = (char *)at_edge(LARGEST) + LARGEST;
	become_nobody();
	every_family();
	internet();
	radio();
	named_values();
	bad_pointers();
	protocols();
	packed_calls();
	return 0;
}
