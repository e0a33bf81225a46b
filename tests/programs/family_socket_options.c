/* The name of every socket option, and values of every length. */
#include <netax25/ax25.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/socket.h>

#include <linux/filter.h>
#include <linux/icmp.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>

#include "family.h"

#define ROOM 200

static char *end;

static void names(void)
{
	static const struct {
		int level, first, last;
	} ranges[] = {
		{SOL_SOCKET, 0, 75},   {SOL_IP, 0, 51},		 {SOL_IPV6, 0, 79},
		{SOL_TCP, 0, 38},      {SOL_PACKET, 0, 24},	 {IPPROTO_UDP, 99, 105},
		{IPPROTO_SCTP, 0, 38}, {IPPROTO_SCTP, 100, 134}, {AF_VSOCK, 0, 9},
		{SOL_AX25, 0, 13},     {SOL_IRDA, 0, 12},	 {SOL_LLC, 0, 10},
		{SOL_DCCP, 0, 18},     {SOL_NETLINK, 0, 13},	 {SOL_TIPC, 126, 139},
		{SOL_RXRPC, 0, 7},     {SOL_PPPOL2TP, 0, 6},	 {SOL_BLUETOOTH, 3, 14},
		{SOL_PNPIPE, 0, 5},    {SOL_RDS, 0, 11},	 {SOL_CAIF, 127, 130},
		{SOL_ALG, 0, 7},       {SOL_NFC, 0, 5},		 {SOL_XDP, 0, 9},
	};
	/* The firewalls' numbers mean one thing to set, and another to get. */
	static const int one_way[] = {64, 65,  66,  67,	 68,   69,   96,  97,
				      99, 128, 129, 131, 1152, 1159, 1167};

	for (size_t i = 0; i < COUNT(ranges); i++)
		for (int option = ranges[i].first; option <= ranges[i].last; option++)
			SYS(setsockopt, -1, ranges[i].level, option, end - 8, 8);
	for (int level = 255; level <= SOL_XDP + 1; level++)
		SYS(getsockopt, JUNK(-1), JUNK(level), JUNK(1), NULL, NULL);
	for (size_t i = 0; i < COUNT(one_way); i++) {
		SYS(setsockopt, -1, SOL_IP, one_way[i], NULL, 0);
		SYS(getsockopt, -1, SOL_IP, one_way[i], NULL, NULL);
		SYS(getsockopt, -1, SOL_IPV6, one_way[i], NULL, NULL);
	}
	SYS(setsockopt, JUNK(-1), JUNK(-1), JUNK(-1), WILD, JUNK(-1));
}

static void set_values(void)
{
	static const int options[][2] = {
		{SOL_SOCKET, SO_DEBUG},	       {SOL_SOCKET, SO_BINDTODEVICE},
		{SOL_SOCKET, SO_LINGER},       {SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF},
		{SOL_SOCKET, SO_TXREHASH},     {SOL_IP, IP_ADD_MEMBERSHIP},
		{SOL_IP, MCAST_JOIN_GROUP},    {SOL_IPV6, IPV6_JOIN_ANYCAST},
		{SOL_IPV6, MCAST_LEAVE_GROUP}, {SOL_RAW, ICMP_FILTER},
		{SOL_PACKET, PACKET_RX_RING},  {SOL_PACKET, PACKET_ADD_MEMBERSHIP},
		{SOL_NETLINK, NETLINK_EXT_ACK}};
	static const int sizes[] = {0, 1, 3, 4, 5, 8, 16, 20, 132, 136, ROOM};
	struct group_req group = {.gr_interface = 1, .gr_group.ss_family = AF_INET6};

	for (size_t i = 0; i < COUNT(options); i++) {
		for (size_t j = 0; j < COUNT(sizes); j++)
			SYS(setsockopt, -1, options[i][0], options[i][1], end - sizes[j],
			    JUNK(sizes[j]));
		SYS(setsockopt, -1, options[i][0], options[i][1], NULL, 16);
		SYS(setsockopt, -1, options[i][0], options[i][1], end, ROOM);
		SYS(setsockopt, -1, options[i][0], options[i][1], end, -1);
	}
	for (int value = 0; value < 5; value++) {
		SYS(setsockopt, -1, SOL_SOCKET, SO_TXREHASH, &value, sizeof(value));
		SYS(setsockopt, -1, SOL_PACKET, PACKET_DROP_MEMBERSHIP,
		    EDGE(struct packet_mreq, 1, value, 2 * value + 1, "address"),
		    sizeof(struct packet_mreq));
		SYS(setsockopt, -1, SOL_RAW, ICMP_FILTER, EDGE(uint32_t, (0x4000U << value) - 1),
		    4);
	}
	SYS(setsockopt, -1, SOL_IPV6, MCAST_JOIN_GROUP, &group, sizeof(group));
}

static void get(long fd, int level, int option)
{
	static const int sizes[] = {-1, 0, 1, 4, 5, 8, 11, 16};
	static int *size;

	size = size ? size : EDGE(int, 0);
	for (size_t i = 0; i < COUNT(sizes); i++) {
		*size = sizes[i];
		SYS(getsockopt, JUNK(fd), JUNK(level), JUNK(option), end - 16, size);
	}
	*size = 4;
	SYS(getsockopt, fd, level, option, end, size);
}

static void got_values(void)
{
	static const int options[] = {SO_TYPE,	 SO_KEEPALIVE, SO_ERROR,
				      SO_LINGER, SO_RCVTIMEO,  SO_TXREHASH};
	long tcp = SYS(socket, AF_INET, SOCK_STREAM, 0);
	long netlink = SYS(socket, AF_NETLINK, SOCK_RAW, NETLINK_ROUTE);

	for (size_t i = 0; i < COUNT(options); i++)
		get(tcp, SOL_SOCKET, options[i]);
	get(tcp, SOL_SOCKET, SO_PEERCRED);
	get(tcp, SOL_IP, IP_TTL);
	get(tcp, SOL_TCP, TCP_CONGESTION);
	get(netlink, SOL_NETLINK, NETLINK_LIST_MEMBERSHIPS);
	SYS(setsockopt, netlink, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &(int){3}, sizeof(int));
	get(netlink, SOL_NETLINK, NETLINK_LIST_MEMBERSHIPS);
	get(netlink, SOL_NETLINK, NETLINK_CAP_ACK);
	get(SYS(socket, AF_INET, SOCK_RAW, IPPROTO_ICMP), SOL_RAW, ICMP_FILTER);
	get(SYS(socket, AF_PACKET, SOCK_RAW, 0), SOL_PACKET, PACKET_STATISTICS);
}

/* SO_GET_FILTER's length counts instructions. */
static void filters(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, SKF_AD_OFF + SKF_AD_PKTTYPE),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 1, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, 0),
		BPF_STMT(BPF_RET | BPF_K, -1U),
	};
	struct sock_fprog program = {COUNT(code), copy_to_edge(code, sizeof(code))};
	long fd = SYS(socket, AF_INET, SOCK_DGRAM, 0);

	SYS(getsockopt, fd, SOL_SOCKET, SO_GET_FILTER, code, &(int){1});
	SYS(setsockopt, fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
	for (int room = 0; room < 6; room++)
		SYS(getsockopt, fd, SOL_SOCKET, SO_GET_FILTER, code, &(int){room});
	program.len++;
	SYS(setsockopt, fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program));
}

int main(void)
{
	end = (char *)fill(at_edge(ROOM), ROOM) + ROOM;
	/* Raw sockets then see none of the machine's packets. */
	if (unshare(CLONE_NEWNET))
		become_nobody();
	names();
	set_values();
	got_values();
	filters();
	return 0;
}
