/* Socket options. */
#include <linux/netlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "syscalls/families.h"

enum {
	LEVEL_ARG = 1,
	OPTION_ARG,
	LENGTH_ARG = 4
};

CONSTANTS_OR(socket_levels, "SOL_??", SOL_SOCKET, SOL_IP, SOL_TCP, SOL_UDP, SOL_IPV6, SOL_ICMPV6,
	     SOL_RAW, SOL_PACKET, SOL_NETLINK, SOL_TIPC, SOL_BLUETOOTH, SOL_RDS, SOL_ALG, SOL_TLS,
	     SOL_XDP);
static CONSTANTS(socket_options, "SO_", SO_DEBUG, SO_REUSEADDR, SO_TYPE, SO_ERROR, SO_DONTROUTE,
		 SO_BROADCAST, SO_SNDBUF, SO_RCVBUF, SO_KEEPALIVE, SO_OOBINLINE, SO_NO_CHECK,
		 SO_PRIORITY, SO_LINGER, SO_BSDCOMPAT, SO_REUSEPORT, SO_PASSCRED, SO_PEERCRED,
		 SO_RCVLOWAT, SO_SNDLOWAT, SO_RCVTIMEO_OLD, SO_SNDTIMEO_OLD, SO_BINDTODEVICE,
		 SO_ATTACH_FILTER, SO_DETACH_FILTER, SO_PEERNAME, SO_TIMESTAMP_OLD, SO_ACCEPTCONN,
		 SO_PEERSEC, SO_SNDBUFFORCE, SO_RCVBUFFORCE, SO_PASSSEC, SO_TIMESTAMPNS_OLD,
		 SO_MARK, SO_TIMESTAMPING_OLD, SO_PROTOCOL, SO_DOMAIN, SO_RXQ_OVFL, SO_WIFI_STATUS,
		 SO_PEEK_OFF, SO_NOFCS, SO_LOCK_FILTER, SO_SELECT_ERR_QUEUE, SO_BUSY_POLL,
		 SO_MAX_PACING_RATE, SO_BPF_EXTENSIONS, SO_INCOMING_CPU, SO_ATTACH_BPF,
		 SO_ATTACH_REUSEPORT_CBPF, SO_ATTACH_REUSEPORT_EBPF, SO_MEMINFO,
		 SO_INCOMING_NAPI_ID, SO_COOKIE, SO_PEERGROUPS, SO_ZEROCOPY, SO_TXTIME,
		 SO_BINDTOIFINDEX, SO_TIMESTAMP_NEW, SO_TIMESTAMPNS_NEW, SO_TIMESTAMPING_NEW,
		 SO_RCVTIMEO_NEW, SO_SNDTIMEO_NEW, SO_PREFER_BUSY_POLL, SO_NETNS_COOKIE,
		 SO_BUF_LOCK, SO_RESERVE_MEM, SO_TXREHASH);
static CONSTANTS(ip_options, "IP_", IP_TOS, IP_TTL, IP_HDRINCL, IP_OPTIONS, IP_ROUTER_ALERT,
		 IP_RECVOPTS, IP_RETOPTS, IP_PKTINFO, IP_PKTOPTIONS, IP_MTU_DISCOVER, IP_RECVERR,
		 IP_RECVTTL, IP_RECVTOS, IP_MTU, IP_FREEBIND, IP_PASSSEC, IP_TRANSPARENT,
		 IP_ORIGDSTADDR, IP_MINTTL, IP_NODEFRAG, IP_CHECKSUM, IP_BIND_ADDRESS_NO_PORT,
		 IP_RECVFRAGSIZE, IP_MULTICAST_IF, IP_MULTICAST_TTL, IP_MULTICAST_LOOP,
		 IP_ADD_MEMBERSHIP, IP_DROP_MEMBERSHIP, IP_ADD_SOURCE_MEMBERSHIP,
		 IP_DROP_SOURCE_MEMBERSHIP, MCAST_JOIN_GROUP, MCAST_LEAVE_GROUP, IP_MULTICAST_ALL,
		 IP_UNICAST_IF);
static CONSTANTS(ipv6_options, "IPV6_", IPV6_ADDRFORM, IPV6_CHECKSUM, IPV6_NEXTHOP,
		 IPV6_UNICAST_HOPS, IPV6_MULTICAST_IF, IPV6_MULTICAST_HOPS, IPV6_MULTICAST_LOOP,
		 IPV6_ADD_MEMBERSHIP, IPV6_DROP_MEMBERSHIP, IPV6_ROUTER_ALERT, IPV6_MTU_DISCOVER,
		 IPV6_MTU, IPV6_RECVERR, IPV6_V6ONLY, IPV6_RECVPKTINFO, IPV6_PKTINFO,
		 IPV6_RECVHOPLIMIT, IPV6_HOPLIMIT, IPV6_RECVPATHMTU, IPV6_PATHMTU, IPV6_DONTFRAG,
		 IPV6_RECVTCLASS, IPV6_TCLASS, IPV6_ADDR_PREFERENCES, IPV6_MINHOPCOUNT,
		 IPV6_ORIGDSTADDR, IPV6_TRANSPARENT, IPV6_UNICAST_IF, IPV6_FREEBIND,
		 MCAST_JOIN_GROUP, MCAST_LEAVE_GROUP);
static CONSTANTS(tcp_options, "TCP_", TCP_NODELAY, TCP_MAXSEG, TCP_CORK, TCP_KEEPIDLE,
		 TCP_KEEPINTVL, TCP_KEEPCNT, TCP_SYNCNT, TCP_LINGER2, TCP_DEFER_ACCEPT,
		 TCP_WINDOW_CLAMP, TCP_INFO, TCP_QUICKACK, TCP_CONGESTION, TCP_MD5SIG,
		 TCP_THIN_LINEAR_TIMEOUTS, TCP_THIN_DUPACK, TCP_USER_TIMEOUT, TCP_REPAIR,
		 TCP_REPAIR_QUEUE, TCP_QUEUE_SEQ, TCP_REPAIR_OPTIONS, TCP_FASTOPEN, TCP_TIMESTAMP,
		 TCP_NOTSENT_LOWAT, TCP_CC_INFO, TCP_SAVE_SYN, TCP_SAVED_SYN, TCP_REPAIR_WINDOW,
		 TCP_FASTOPEN_CONNECT, TCP_ULP, TCP_MD5SIG_EXT, TCP_FASTOPEN_KEY,
		 TCP_FASTOPEN_NO_COOKIE, TCP_ZEROCOPY_RECEIVE, TCP_INQ, TCP_TX_DELAY);
static CONSTANTS(udp_options, "UDP_", UDP_CORK, UDP_ENCAP, UDP_NO_CHECK6_TX, UDP_NO_CHECK6_RX,
		 UDP_SEGMENT, UDP_GRO);
static CONSTANTS(packet_options, "PACKET_", PACKET_ADD_MEMBERSHIP, PACKET_DROP_MEMBERSHIP,
		 PACKET_RX_RING, PACKET_STATISTICS, PACKET_AUXDATA, PACKET_VERSION, PACKET_HDRLEN,
		 PACKET_RESERVE, PACKET_TX_RING, PACKET_TIMESTAMP, PACKET_FANOUT,
		 PACKET_QDISC_BYPASS);
static CONSTANTS(netlink_options, "NETLINK_", NETLINK_ADD_MEMBERSHIP, NETLINK_DROP_MEMBERSHIP,
		 NETLINK_PKTINFO, NETLINK_BROADCAST_ERROR, NETLINK_NO_ENOBUFS,
		 NETLINK_LISTEN_ALL_NSID, NETLINK_LIST_MEMBERSHIPS, NETLINK_CAP_ACK,
		 NETLINK_EXT_ACK, NETLINK_GET_STRICT_CHK);

static const struct {
	int level;
	const struct constants *options;
} levels[] = {
	{SOL_SOCKET, &socket_options},	 {SOL_IP, &ip_options},	  {SOL_IPV6, &ipv6_options},
	{SOL_TCP, &tcp_options},	 {SOL_UDP, &udp_options}, {SOL_PACKET, &packet_options},
	{SOL_NETLINK, &netlink_options},
};

SHOW(show_option)
{
	for (size_t i = 0; i < COUNT_OF(levels); i++) {
		if (levels[i].level == (int)view->args[LEVEL_ARG]) {
			print_choice(view, levels[i].options, value);
			return;
		}
	}
	text_uint(view->out, value);
}

SHOW(show_error)
{
	const char *name = errno_name((int)value);
	size_t start = view->out->len;

	if (!name) {
		text_uint(view->out, value);
		return;
	}
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

static TEXT_TYPE(as_option, show_option);
static TEXT_TYPE(as_error, show_error);
static SCALAR(an_error, 4, as_error);

#define RECORD struct linger
static STRUCT(a_linger, SIGNED(l_onoff), SIGNED(l_linger));
#undef RECORD

static void print_value(struct view *view, uint64_t address, int32_t size)
{
	int option = (int)view->args[LEVEL_ARG] == SOL_SOCKET ? (int)view->args[OPTION_ARG] : -1;
	const struct object *object = option == SO_LINGER     ? &a_linger
				      : option == SO_PEERCRED ? &a_ucred
				      : option == SO_ERROR    ? &an_error
							      : &an_int;

	if (size == object->size)
		print_pointer(view, object, address);
	else if (size < 0 || !view_decodes(view))
		print_address(view, address);
	else
		print_buffer(view, address, (uint64_t)size);
}

SHOW(show_value)
{
	print_value(view, value, (int32_t)view->args[LENGTH_ARG]);
}

SHOW(show_value_out)
{
	int32_t room;
	int32_t size;

	if (view_peek(view, MEMORY_BEFORE, view->args[LENGTH_ARG], &room, sizeof(room)) &&
	    view_peek(view, MEMORY_AFTER, view->args[LENGTH_ARG], &size, sizeof(size)) && size)
		print_value(view, value, size < room ? size : room);
	else
		print_address(view, value);
}

PLAN(plan_value)
{
	plan_elements(plan,
		      item->flow == FLOW_OUT ? operand_pointed(plan, LENGTH_ARG)
					     : operand_int(plan, LENGTH_ARG),
		      1, MAX(a_ucred.size, plan_buffer_size(plan)));
}

static POINTER_TYPE(as_value, show_value, plan_value);
static POINTER_TYPE(as_value_out, show_value_out, plan_value);

#define OPTION FD(sockfd), CHOICE(level, socket_levels), ARG(optname, as_option, .size = 4)

static const struct row rows[] = {
	CALL(setsockopt, NETWORK, RET_INT, OPTION, ARG(optval, as_value), INT(optlen)),
	CALL(getsockopt, NETWORK, RET_INT, OPTION, ARG(optval, as_value_out, .flow = FLOW_OUT),
	     LENGTH_BOTH(optlen)),
};

FAMILY(sockopt_family, rows);
