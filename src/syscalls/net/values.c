#include "syscalls/net/values.h"

#include <arpa/inet.h>
#include <inttypes.h>
#include <linux/if.h>
#include <linux/if_arp.h>
#include <linux/if_ether.h>
#include <linux/netlink.h>
#include <stdlib.h>

#include "model/network_names.h"
#include "syscalls/families.h"
#include "syscalls/newest.h"

/* Older C libraries lack it, and hide the kernel's. */
#ifndef IPPROTO_L2TP
#define IPPROTO_L2TP 115
#endif

CONSTANTS(address_families, "AF_", AF_UNSPEC, AF_UNIX, AF_INET, AF_INET6, AF_NETLINK, AF_PACKET,
	  AF_AX25, AF_IPX, AF_APPLETALK, AF_NETROM, AF_BRIDGE, AF_ATMPVC, AF_X25, AF_ROSE,
	  AF_DECnet, AF_NETBEUI, AF_SECURITY, AF_KEY, AF_ASH, AF_ECONET, AF_ATMSVC, AF_RDS, AF_SNA,
	  AF_IRDA, AF_PPPOX, AF_WANPIPE, AF_LLC, AF_IB, AF_MPLS, AF_CAN, AF_TIPC, AF_BLUETOOTH,
	  AF_IUCV, AF_RXRPC, AF_ISDN, AF_PHONET, AF_IEEE802154, AF_CAIF, AF_ALG, AF_NFC, AF_VSOCK,
	  AF_KCM, AF_QIPCRTR, AF_SMC, AF_XDP, AF_MCTP);
CONSTANTS(socket_types, "SOCK_", SOCK_STREAM, SOCK_DGRAM, SOCK_RAW, SOCK_RDM, SOCK_SEQPACKET,
	  SOCK_DCCP, SOCK_PACKET);
CONSTANTS(internet_protocols, "IPPROTO_", IPPROTO_IP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP,
	  IPPROTO_IGMP, IPPROTO_IPIP, IPPROTO_EGP, IPPROTO_PUP, IPPROTO_IDP, IPPROTO_TP,
	  IPPROTO_DCCP, IPPROTO_IPV6, IPPROTO_ROUTING, IPPROTO_FRAGMENT, IPPROTO_RSVP, IPPROTO_GRE,
	  IPPROTO_ESP, IPPROTO_AH, IPPROTO_ICMPV6, IPPROTO_NONE, IPPROTO_DSTOPTS, IPPROTO_MTP,
	  IPPROTO_BEETPH, IPPROTO_ENCAP, IPPROTO_PIM, IPPROTO_COMP, IPPROTO_L2TP, IPPROTO_SCTP,
	  IPPROTO_MH, IPPROTO_UDPLITE, IPPROTO_MPLS, IPPROTO_ETHERNET, IPPROTO_RAW, IPPROTO_MPTCP,
	  IPPROTO_AGGFRAG, IPPROTO_SMC);
CONSTANTS(netlink_protocols, "NETLINK_", NETLINK_ROUTE, NETLINK_UNUSED, NETLINK_USERSOCK,
	  NETLINK_FIREWALL, NETLINK_SOCK_DIAG, NETLINK_NFLOG, NETLINK_XFRM, NETLINK_SELINUX,
	  NETLINK_ISCSI, NETLINK_AUDIT, NETLINK_FIB_LOOKUP, NETLINK_CONNECTOR, NETLINK_NETFILTER,
	  NETLINK_IP6_FW, NETLINK_DNRTMSG, NETLINK_KOBJECT_UEVENT, NETLINK_GENERIC,
	  NETLINK_SCSITRANSPORT, NETLINK_ECRYPTFS, NETLINK_RDMA, NETLINK_CRYPTO, NETLINK_SMC);
CONSTANTS(frame_types, "ETH_P_", ETH_P_LOOP, ETH_P_PUP, ETH_P_PUPAT, ETH_P_TSN, ETH_P_ERSPAN2,
	  ETH_P_IP, ETH_P_X25, ETH_P_ARP, ETH_P_BPQ, ETH_P_IEEEPUP, ETH_P_IEEEPUPAT, ETH_P_BATMAN,
	  ETH_P_DEC, ETH_P_DNA_DL, ETH_P_DNA_RC, ETH_P_DNA_RT, ETH_P_LAT, ETH_P_DIAG, ETH_P_CUST,
	  ETH_P_SCA, ETH_P_TEB, ETH_P_RARP, ETH_P_ATALK, ETH_P_AARP, ETH_P_8021Q, ETH_P_ERSPAN,
	  ETH_P_IPX, ETH_P_IPV6, ETH_P_PAUSE, ETH_P_SLOW, ETH_P_WCCP, ETH_P_MPLS_UC, ETH_P_MPLS_MC,
	  ETH_P_ATMMPOA, ETH_P_PPP_DISC, ETH_P_PPP_SES, ETH_P_LINK_CTL, ETH_P_ATMFATE, ETH_P_PAE,
	  ETH_P_PROFINET, ETH_P_REALTEK, ETH_P_AOE, ETH_P_ETHERCAT, ETH_P_8021AD, ETH_P_802_EX1,
	  ETH_P_PREAUTH, ETH_P_TIPC, ETH_P_LLDP, ETH_P_MRP, ETH_P_MACSEC, ETH_P_8021AH, ETH_P_MVRP,
	  ETH_P_1588, ETH_P_NCSI, ETH_P_PRP, ETH_P_CFM, ETH_P_FCOE, ETH_P_IBOE, ETH_P_TDLS,
	  ETH_P_FIP, ETH_P_80221, ETH_P_HSR, ETH_P_NSH, ETH_P_LOOPBACK, ETH_P_QINQ1, ETH_P_QINQ2,
	  ETH_P_QINQ3, ETH_P_EDSA, ETH_P_DSA_8021Q, ETH_P_DSA_A5PSW, ETH_P_IFE, ETH_P_AF_IUCV,
	  ETH_P_802_3_MIN, ETH_P_802_3, ETH_P_AX25, ETH_P_ALL, ETH_P_802_2, ETH_P_SNAP, ETH_P_DDCMP,
	  ETH_P_WAN_PPP, ETH_P_PPP_MP, ETH_P_LOCALTALK, ETH_P_CAN, ETH_P_CANFD, ETH_P_CANXL,
	  ETH_P_PPPTALK, ETH_P_TR_802_2, ETH_P_MOBITEX, ETH_P_CONTROL, ETH_P_IRDA, ETH_P_ECONET,
	  ETH_P_HDLC, ETH_P_ARCNET, ETH_P_DSA, ETH_P_TRAILER, ETH_P_PHONET, ETH_P_IEEE802154,
	  ETH_P_CAIF, ETH_P_XDSA, ETH_P_MAP, ETH_P_MCTP, ETH_P_8021AC, ETH_P_MXLGSW, ETH_P_YT921X,
	  ETH_P_NXP_NETC, ETH_P_GRE_OSI);
CONSTANTS(hardware_types, "ARPHRD_", ARPHRD_NETROM, ARPHRD_ETHER, ARPHRD_EETHER, ARPHRD_AX25,
	  ARPHRD_PRONET, ARPHRD_CHAOS, ARPHRD_IEEE802, ARPHRD_ARCNET, ARPHRD_APPLETLK, ARPHRD_DLCI,
	  ARPHRD_ATM, ARPHRD_METRICOM, ARPHRD_IEEE1394, ARPHRD_EUI64, ARPHRD_INFINIBAND,
	  ARPHRD_SLIP, ARPHRD_CSLIP, ARPHRD_SLIP6, ARPHRD_CSLIP6, ARPHRD_RSRVD, ARPHRD_ADAPT,
	  ARPHRD_ROSE, ARPHRD_X25, ARPHRD_HWX25, ARPHRD_CAN, ARPHRD_MCTP, ARPHRD_PPP, ARPHRD_CISCO,
	  ARPHRD_LAPB, ARPHRD_DDCMP, ARPHRD_RAWHDLC, ARPHRD_RAWIP, ARPHRD_TUNNEL, ARPHRD_TUNNEL6,
	  ARPHRD_FRAD, ARPHRD_SKIP, ARPHRD_LOOPBACK, ARPHRD_LOCALTLK, ARPHRD_FDDI, ARPHRD_BIF,
	  ARPHRD_SIT, ARPHRD_IPDDP, ARPHRD_IPGRE, ARPHRD_PIMREG, ARPHRD_HIPPI, ARPHRD_ASH,
	  ARPHRD_ECONET, ARPHRD_IRDA, ARPHRD_FCPP, ARPHRD_FCAL, ARPHRD_FCPL, ARPHRD_FCFABRIC,
	  ARPHRD_IEEE802_TR, ARPHRD_IEEE80211, ARPHRD_IEEE80211_PRISM, ARPHRD_IEEE80211_RADIOTAP,
	  ARPHRD_IEEE802154, ARPHRD_IEEE802154_MONITOR, ARPHRD_PHONET, ARPHRD_PHONET_PIPE,
	  ARPHRD_CAIF, ARPHRD_IP6GRE, ARPHRD_NETLINK, ARPHRD_6LOWPAN, ARPHRD_VSOCKMON, ARPHRD_VOID,
	  ARPHRD_NONE);
CONSTANTS(interface_flags, "IFF_", IFF_UP, IFF_BROADCAST, IFF_DEBUG, IFF_LOOPBACK, IFF_POINTOPOINT,
	  IFF_NOTRAILERS, IFF_RUNNING, IFF_NOARP, IFF_PROMISC, IFF_ALLMULTI, IFF_MASTER, IFF_SLAVE,
	  IFF_MULTICAST, IFF_PORTSEL, IFF_AUTOMEDIA, IFF_DYNAMIC, IFF_LOWER_UP, IFF_DORMANT,
	  IFF_ECHO);

void print_hex_bytes(struct view *view, const void *bytes, size_t size)
{
	escape_quoted(view->out, bytes, size, false, ESCAPE_HEX_ALL);
}

void restyle_as_bytes(struct view *view, size_t start, const void *bytes, size_t size)
{
	if (view->style->constants == CONSTANTS_NAMED)
		return;
	char *readable = xmemdup(view->out->data + start, view->out->len - start);

	view->out->len = start;
	print_hex_bytes(view, bytes, size);
	if (view->style->constants == CONSTANTS_VERBOSE)
		text_printf(view->out, " /* %s */", readable);
	free(readable);
}

void print_named(struct view *view, const char *name, const char *unknown, uint64_t value)
{
	struct constants one = {
		.values = &value, .names = name, .count = !!name, .unknown = unknown};

	print_choice(view, &one, value);
}

void print_ifindex(struct view *view, uint32_t index)
{
	const char *name = network_name(view->call->network_names, NETWORK_INTERFACE, index);
	size_t start = view->out->len;

	if (!name) {
		text_uint(view->out, index);
		return;
	}
	put(view, "if_nametoindex(");
	escape_quoted(view->out, name, strlen(name), false, ESCAPE_OCTAL);
	put(view, ")");
	constant_restyle(view->out, start, view->style->constants, index, text_uint);
}

void put_hardware_address(struct view *view, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		text_printf(view->out, "%s%02x", i ? ":" : "", ((const uint8_t *)bytes)[i]);
}

void print_hardware_address(struct view *view, const void *bytes, size_t size)
{
	size_t start = view->out->len;

	put_hardware_address(view, bytes, size);
	restyle_as_bytes(view, start, bytes, size);
}

size_t host_size(int family)
{
	return family == AF_INET    ? sizeof(struct in_addr)
	       : family == AF_INET6 ? sizeof(struct in6_addr)
				    : 0;
}

void print_host(struct view *view, const char *member, int family, const void *bytes, size_t size)
{
	size_t needed = host_size(family);
	/* inet_pton() names its destination itself. */
	bool assigns = member && family == AF_INET6 && view->style->constants == CONSTANTS_NAMED;
	char name[INET6_ADDRSTRLEN];

	if (size < needed || !inet_ntop(family, bytes, name, sizeof(name))) {
		print_hex_bytes(view, bytes, size);
		return;
	}
	if (assigns)
		view->out->len -= strlen(member) + strlen("=");
	size_t start = view->out->len;

	put(view, family == AF_INET ? "inet_addr(" : "inet_pton(AF_INET6, ");
	escape_quoted(view->out, name, strlen(name), false, view->style->escape);
	put(view, assigns ? ", &" : "");
	put(view, assigns ? member : "");
	put(view, ")");
	restyle_as_bytes(view, start, bytes, size);
}

void print_bit_numbers(struct view *view, const struct constants *table, uint64_t value,
		       unsigned first)
{
	struct text *out = view->out;
	size_t start = out->len;
	uint64_t rest = value;

	for (unsigned bit = 0; bit < 64 && value >> bit; bit++) {
		size_t before = out->len;

		put(view, first ? "1<<(" : "1<<");
		if (value >> bit & 1 && constant_put_name(out, table, bit + first)) {
			put(view, first ? "-1)|" : "|");
			rest &= ~(UINT64_C(1) << bit);
		} else {
			out->len = before;
		}
	}
	if (rest == value) {
		print_named(view, NULL, value ? table->unknown : NULL, value);
		return;
	}
	if (rest)
		text_hex(out, rest);
	else
		out->len -= strlen("|");
	constant_restyle(out, start, view->style->constants, (int64_t)value, text_hex);
}

SHOW(show_ifindex)
{
	print_ifindex(view, (uint32_t)value);
}

void print_swapped(struct view *view, uint64_t value, unsigned size)
{
	put(view, size == 2 ? "htons(" : size == 4 ? "htonl(" : "htobe64(");
	text_uint(view->out, be64toh(value) >> (64 - 8 * size));
	put(view, ")");
}

SHOW(show_swapped)
{
	print_swapped(view, value, item->size);
}

void print_big_endian(struct view *view, uint64_t value, unsigned size)
{
	size_t start = view->out->len;

	print_swapped(view, value, size);
	restyle_as_bytes(view, start, &value, size);
}

SHOW(show_big_endian)
{
	print_big_endian(view, value, item->size);
}

void print_frame_type(struct view *view, const struct constants *names, uint16_t value)
{
	put(view, "htons(");
	print_choice(view, names, ntohs(value));
	put(view, ")");
}

SHOW(show_frame_type)
{
	print_frame_type(view, item->constants, (uint16_t)value);
}

SHOW(show_host)
{
	print_host(view, item->name, item->size == sizeof(struct in_addr) ? AF_INET : AF_INET6,
		   view->member, item->size);
}

SHOW(show_hardware_address)
{
	print_hardware_address(view, view->member, item->size);
}

SHOW(show_hex_bytes)
{
	print_hex_bytes(view, view->member, item->size);
}

void print_terminated_chars(struct view *view, const char *chars, size_t room)
{
	size_t size = strnlen(chars, room);

	print_quoted(view, chars, size - (size == room), size == room);
}

SHOW(show_terminated_chars)
{
	print_terminated_chars(view, (const char *)view->member, item->size);
}

SHOW(show_commented_flags)
{
	constant_print_flags(view->out, view_commenting(view), item->constants, value);
}

SHOW(show_bit_numbers)
{
	print_bit_numbers(view, item->constants, value, 0);
}

SHOW(show_padded_hex)
{
	text_printf(view->out, "%#0*" PRIx64, 2 * item->size, value);
}

SHOW(show_clock_ticks)
{
	print_ticks(view, value);
}

TEXT_TYPE(as_ifindex, show_ifindex);
TEXT_TYPE(as_big_endian, show_big_endian);
TEXT_TYPE(as_frame_type, show_frame_type);
TEXT_TYPE(as_host, show_host);
TEXT_TYPE(as_hardware_address, show_hardware_address);
TEXT_TYPE(as_hex_bytes, show_hex_bytes);
TEXT_TYPE(as_terminated_chars, show_terminated_chars);

TEXT_TYPE(as_commented_flags, show_commented_flags);
TEXT_TYPE(as_bit_numbers, show_bit_numbers);
TEXT_TYPE(as_clock_ticks, show_clock_ticks);
TEXT_TYPE(as_padded_hex, show_padded_hex);
TEXT_TYPE(as_swapped, show_swapped);
