/* Sockets and their addresses. */
#include <arpa/inet.h>
#include <linux/if_ether.h>
#include <linux/net.h>
#include <linux/netlink.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "syscalls/families.h"

#define SOCKET_TYPE_MASK 0xf

CONSTANTS(address_families, "AF_", AF_UNSPEC, AF_UNIX, AF_INET, AF_INET6, AF_NETLINK, AF_PACKET,
	  AF_AX25, AF_IPX, AF_APPLETALK, AF_NETROM, AF_BRIDGE, AF_ATMPVC, AF_X25, AF_ROSE,
	  AF_DECnet, AF_NETBEUI, AF_SECURITY, AF_KEY, AF_ASH, AF_ECONET, AF_ATMSVC, AF_RDS, AF_SNA,
	  AF_IRDA, AF_PPPOX, AF_WANPIPE, AF_LLC, AF_IB, AF_MPLS, AF_CAN, AF_TIPC, AF_BLUETOOTH,
	  AF_IUCV, AF_RXRPC, AF_ISDN, AF_PHONET, AF_IEEE802154, AF_CAIF, AF_ALG, AF_NFC, AF_VSOCK,
	  AF_KCM, AF_QIPCRTR, AF_SMC, AF_XDP, AF_MCTP);
CONSTANTS(message_flags, "MSG_", MSG_OOB, MSG_PEEK, MSG_DONTROUTE, MSG_CTRUNC, MSG_TRUNC,
	  MSG_DONTWAIT, MSG_EOR, MSG_WAITALL, MSG_FIN, MSG_SYN, MSG_CONFIRM, MSG_RST, MSG_ERRQUEUE,
	  MSG_NOSIGNAL, MSG_MORE, MSG_WAITFORONE, MSG_BATCH, MSG_ZEROCOPY, MSG_FASTOPEN,
	  MSG_CMSG_CLOEXEC);
static CONSTANTS(types, "SOCK_", SOCK_STREAM, SOCK_DGRAM, SOCK_RAW, SOCK_RDM, SOCK_SEQPACKET,
		 SOCK_DCCP, SOCK_PACKET);
static CONSTANTS(socket_flags, "SOCK_", SOCK_CLOEXEC, SOCK_NONBLOCK);
static CHOICE_THEN_FLAGS(flagged_types, types, SOCKET_TYPE_MASK, socket_flags);
static CONSTANTS(internet_protocols, "IPPROTO_", IPPROTO_IP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP,
		 IPPROTO_IGMP, IPPROTO_IPIP, IPPROTO_EGP, IPPROTO_PUP, IPPROTO_IDP, IPPROTO_TP,
		 IPPROTO_DCCP, IPPROTO_IPV6, IPPROTO_ROUTING, IPPROTO_FRAGMENT, IPPROTO_RSVP,
		 IPPROTO_GRE, IPPROTO_ESP, IPPROTO_AH, IPPROTO_ICMPV6, IPPROTO_NONE,
		 IPPROTO_DSTOPTS, IPPROTO_MTP, IPPROTO_BEETPH, IPPROTO_ENCAP, IPPROTO_PIM,
		 IPPROTO_COMP, IPPROTO_SCTP, IPPROTO_MH, IPPROTO_UDPLITE, IPPROTO_MPLS,
		 IPPROTO_ETHERNET, IPPROTO_RAW, IPPROTO_MPTCP);
static CONSTANTS(netlink_protocols, "NETLINK_", NETLINK_ROUTE, NETLINK_UNUSED, NETLINK_USERSOCK,
		 NETLINK_FIREWALL, NETLINK_SOCK_DIAG, NETLINK_NFLOG, NETLINK_XFRM, NETLINK_SELINUX,
		 NETLINK_ISCSI, NETLINK_AUDIT, NETLINK_FIB_LOOKUP, NETLINK_CONNECTOR,
		 NETLINK_NETFILTER, NETLINK_IP6_FW, NETLINK_DNRTMSG, NETLINK_KOBJECT_UEVENT,
		 NETLINK_GENERIC, NETLINK_SCSITRANSPORT, NETLINK_ECRYPTFS, NETLINK_RDMA,
		 NETLINK_CRYPTO, NETLINK_SMC);
static CONSTANTS(frame_types, "ETH_P_", ETH_P_ALL, ETH_P_IP, ETH_P_ARP, ETH_P_IPV6, ETH_P_8021Q,
		 ETH_P_PAE, ETH_P_LLDP);
static CONSTANTS(directions, "SHUT_", SHUT_RD, SHUT_WR, SHUT_RDWR);
static CONSTANTS(socket_calls, "SYS_", SYS_SOCKET, SYS_BIND, SYS_CONNECT, SYS_LISTEN, SYS_ACCEPT,
		 SYS_GETSOCKNAME, SYS_GETPEERNAME, SYS_SOCKETPAIR, SYS_SEND, SYS_RECV, SYS_SENDTO,
		 SYS_RECVFROM, SYS_SHUTDOWN, SYS_SETSOCKOPT, SYS_GETSOCKOPT, SYS_SENDMSG,
		 SYS_RECVMSG, SYS_ACCEPT4, SYS_RECVMMSG, SYS_SENDMMSG);

struct address {
	union {
		sa_family_t family;
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
		struct sockaddr_nl netlink;
		uint8_t bytes[SOCKADDR_SIZE];
	};
	size_t size;  /* as the call has it */
	size_t known; /* how much of that was captured */
};

/* Under -X raw a number in network order shows as its bytes, and under -X verbose as both. */
static void begin_converted(struct view *view, const char *label, const void *bytes, size_t size)
{
	if (view->style->constants == CONSTANTS_NAMED)
		return;
	put(view, label);
	escape_quoted(view->out, bytes, size, false, ESCAPE_HEX_ALL);
	put(view, " /* ");
}

static void end_converted(struct view *view)
{
	struct text *out = view->out;

	if (view->style->constants == CONSTANTS_VERBOSE)
		put(view, " */");
	else if (view->style->constants == CONSTANTS_RAW)
		out->len = (size_t)((char *)memrchr(out->data, '*', out->len) - out->data) -
			   strlen(" /");
}

static void print_port(struct view *view, const char *label, in_port_t port)
{
	put(view, label);
	begin_converted(view, "", &port, sizeof(port));
	print_uint(view, "htons(", ntohs(port));
	put(view, ")");
	end_converted(view);
}

static void print_host(struct view *view, int family, const void *host)
{
	char name[INET6_ADDRSTRLEN] = "";

	inet_ntop(family, host, name, sizeof(name));
	put(view, family == AF_INET ? ", sin_addr=" : ", ");
	begin_converted(view, family == AF_INET ? "" : "sin6_addr=", host,
			family == AF_INET ? sizeof(struct in_addr) : sizeof(struct in6_addr));
	put(view, family == AF_INET ? "inet_addr(" : "inet_pton(AF_INET6, ");
	escape_quoted(view->out, name, strlen(name), false, view->style->escape);
	put(view,
	    family == AF_INET || view->style->constants != CONSTANTS_NAMED ? ")" : ", &sin6_addr)");
	end_converted(view);
}

/* A kernel without eprobes gives only the port and the host, from a tracepoint. */
static void print_inet6(struct view *view, const struct address *address)
{
	const struct sockaddr_in6 *in6 = &address->in6;
	bool whole = address->known >= sizeof(*in6);

	print_port(view, ", sin6_port=", in6->sin6_port);
	if (whole) {
		put(view, ", sin6_flowinfo=");
		begin_converted(view, "", &in6->sin6_flowinfo, sizeof(in6->sin6_flowinfo));
		print_uint(view, "htonl(", ntohl(in6->sin6_flowinfo));
		put(view, ")");
		end_converted(view);
	}
	print_host(view, AF_INET6, &in6->sin6_addr);
	if (whole)
		print_uint(view, ", sin6_scope_id=", in6->sin6_scope_id);
	else
		put(view, ", ...");
}

static void print_unix(struct view *view, const struct address *address)
{
	const char *path = address->un.sun_path;
	size_t known = address->known - sizeof(sa_family_t);
	size_t room = known < sizeof(address->un.sun_path) ? known : sizeof(address->un.sun_path);
	bool abstract = !path[0];
	size_t size = abstract ? room - 1 : strnlen(path, room);
	bool open_ended = room < sizeof(address->un.sun_path) && (abstract || size == room);

	put(view, abstract ? ", sun_path=@" : ", sun_path=");
	print_quoted(view, path + abstract, size, open_ended && address->known < address->size);
}

static void print_netlink(struct view *view, const struct sockaddr_nl *netlink)
{
	print_int(view, ", nl_pid=", (int32_t)netlink->nl_pid);
	put(view, netlink->nl_groups ? ", nl_groups=0x" : ", nl_groups=00");
	for (int shift = 28; shift >= 0; shift -= 4)
		if (shift < 24 || netlink->nl_groups >> shift)
			text_char(view->out, "0123456789abcdef"[netlink->nl_groups >> shift & 15]);
}

static void print_family_data(struct view *view, const struct address *address)
{
	sa_family_t family = address->family;

	if (family == AF_UNIX) {
		print_unix(view, address);
	} else if (family == AF_INET && address->size >= sizeof(address->in) &&
		   address->known >= offsetof(struct sockaddr_in, sin_zero)) {
		print_port(view, ", sin_port=", address->in.sin_port);
		print_host(view, AF_INET, &address->in.sin_addr);
	} else if (family == AF_INET6 &&
		   address->known >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		print_inet6(view, address);
	} else if (family == AF_NETLINK && address->known >= sizeof(address->netlink)) {
		print_netlink(view, &address->netlink);
	} else {
		put(view, ", sa_data=");
		print_quoted(view, address->bytes + sizeof(family), address->known - sizeof(family),
			     address->known < address->size);
	}
}

void print_sockaddr(struct view *view, uint64_t pointer, uint64_t size)
{
	struct span span = memory_at(&view->call->memory, view->time, pointer);
	struct address address = {.size = size};

	if (size < sizeof(sa_family_t) || size > INT32_MAX) {
		print_address(view, pointer);
		return;
	}
	if (!view_read(view, pointer, &address.family, sizeof(address.family)))
		return;
	address.known = span.size < size ? span.size : size;
	address.known = address.known < SOCKADDR_SIZE ? address.known : SOCKADDR_SIZE;
	memcpy(address.bytes, span.data, address.known);
	put(view, "{sa_family=");
	print_choice(view, &address_families, address.family);
	if (address.known > sizeof(sa_family_t))
		print_family_data(view, &address);
	else if (address.known < size)
		put(view, ", ...");
	put(view, "}");
}

SHOW(show_sockaddr)
{
	print_sockaddr(view, value, (uint32_t)view->args[item->length]);
}

SHOW(show_sockaddr_out)
{
	uint32_t room;
	uint32_t size;

	if (view_peek(view, MEMORY_BEFORE, view->args[item->length], &room, sizeof(room)) &&
	    view_peek(view, MEMORY_AFTER, view->args[item->length], &size, sizeof(size)))
		print_sockaddr(view, value, size < room ? size : room);
	else
		print_address(view, value);
}

PLAN(plan_sockaddr)
{
	plan_elements(plan,
		      item->flow == FLOW_OUT ? operand_pointed(plan, item->length)
					     : operand_int(plan, item->length),
		      1, SOCKADDR_SIZE);
}

SHOW(show_frame_type)
{
	put(view, "htons(");
	print_choice(view, &frame_types, ntohs((uint16_t)value));
	put(view, ")");
}

POINTER_TYPE(as_sockaddr, show_sockaddr, plan_sockaddr);
POINTER_TYPE(as_sockaddr_out, show_sockaddr_out, plan_sockaddr);

static TEXT_TYPE(as_frame_type, show_frame_type);

#define KIND CHOICE(domain, address_families), FLAGS(type, flagged_types)
#define NAMED FD(sockfd), SOCKADDR_OUT(addr, 2), LENGTH_BOTH(addrlen)
#define SEND FD(sockfd), BUFFER_IN(buf, 2), ULONG(len), FLAGS(flags, message_flags)
#define RECEIVE FD(sockfd), BUFFER_OUT(buf, 2), ULONG(len), FLAGS(flags, message_flags)

static const struct variant protocol_cases[] = {
	CASE(AF_INET, CHOICE(protocol, internet_protocols)),
	CASE(AF_INET6, CHOICE(protocol, internet_protocols)),
	CASE(AF_NETLINK, CHOICE(protocol, netlink_protocols)),
	CASE(AF_PACKET, ARG(protocol, as_frame_type)),
};

static const struct row rows[] = {
	CALL(socket, NETWORK, RET_FD, KIND,
	     BY_COMMAND(0, UINT32_MAX, protocol_cases, ULONG(protocol))),
	CALL(socketpair, NETWORK, RET_INT, KIND, ULONG(protocol), OUT(sv, fd_pair)),
	CALL(bind, NETWORK, RET_INT, FD(sockfd), SOCKADDR_IN(addr, 2), INT(addrlen)),
	CALL(connect, NETWORK, RET_INT, FD(sockfd), SOCKADDR_IN(addr, 2), INT(addrlen)),
	CALL(listen, NETWORK, RET_INT, FD(sockfd), INT(backlog)),
	CALL(accept, NETWORK, RET_FD, NAMED),
	CALL(accept4, NETWORK, RET_FD, NAMED, FLAGS(flags, socket_flags)),
	CALL(getsockname, NETWORK, RET_INT, NAMED),
	CALL(getpeername, NETWORK, RET_INT, NAMED),
	CALL(shutdown, NETWORK, RET_INT, FD(sockfd), CHOICE(how, directions)),
	CALL(send, NETWORK, RET_INT, SEND),
	CALL(sendto, NETWORK, RET_INT, SEND, SOCKADDR_IN(dest_addr, 5), INT(addrlen)),
	CALL(recv, NETWORK, RET_INT, RECEIVE),
	CALL(recvfrom, NETWORK, RET_INT, RECEIVE, SOCKADDR_OUT(src_addr, 5), LENGTH_BOTH(addrlen)),
	CALL(socketcall, NETWORK | DESC, RET_INT, CHOICE(call, socket_calls), PTR(args)),
};

FAMILY(socket_family, rows);
