/* Every attribute in every list that netlink's messages have, at several sizes. */
#include <netinet/in.h>
#include <stdbool.h>

#include <linux/filter.h>
#include <linux/if_bridge.h>
#include <linux/inet_diag.h>
#include <linux/packet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>

#include "netlink.h"

#define DEPTH 3
/* A type that no list has. */
#define UNNAMED 200

/* A message's fixed part: its protocol, type, flags, family and size. */
struct body {
	int protocol, type, flags, family;
	size_t size;
};

#define ROUTE(type, family, size) \
	{ \
		NETLINK_ROUTE, RTM_NEW##type, 0, (family), (size) \
	}
#define DIAG(flags, family, size) \
	{ \
		NETLINK_SOCK_DIAG, SOCK_DIAG_BY_FAMILY, (flags), (family), (size) \
	}
#define LINK ROUTE(LINK, AF_UNSPEC, sizeof(struct ifinfomsg))
#define BRIDGE_LINK ROUTE(LINK, AF_BRIDGE, sizeof(struct ifinfomsg))
#define IPV6_ROUTE ROUTE(ROUTE, AF_INET6, sizeof(struct rtmsg))
#define NEIGHBOUR ROUTE(NEIGH, AF_INET, sizeof(struct ndmsg))
#define QUEUE ROUTE(QDISC, AF_UNSPEC, sizeof(struct tcmsg))
#define GROUPS ROUTE(MDB, AF_BRIDGE, sizeof(struct br_port_msg))
#define COUNTERS ROUTE(STATS, AF_UNSPEC, sizeof(struct if_stats_msg))
#define NEXT_HOP ROUTE(NEXTHOP, AF_INET, 8)
#define INET_SOCKET DIAG(0, AF_INET, sizeof(struct inet_diag_msg))

/* The types are numbers, since some headers that name them cannot stand together. */
static const struct list {
	struct body body;
	int last;	  /* the highest type that strace 6.1 names */
	int path[DEPTH];  /* the attributes that the list lies in */
	const char *kind; /* of the interface */
	size_t before;	  /* the size of a struct ahead of the list */
} lists[] = {
	{LINK, .last = 61},
	{LINK, 5, .path = {IFLA_LINKINFO}},
	{LINK, 47, {IFLA_LINKINFO, IFLA_INFO_DATA}, .kind = "bridge"},
	{LINK, 7, {IFLA_LINKINFO, IFLA_INFO_DATA, IFLA_BR_MCAST_QUERIER_STATE}, .kind = "bridge"},
	{LINK, 9, {IFLA_LINKINFO, IFLA_INFO_DATA}, .kind = "tun"},
	{LINK, 3, {IFLA_LINKINFO}, .kind = "can"},
	{LINK, 1, {IFLA_LINKINFO, IFLA_INFO_SLAVE_DATA}, .kind = "bridge"},
	{LINK, 13, .path = {IFLA_VFINFO_LIST, IFLA_VF_INFO}},
	{LINK, 8, .path = {IFLA_VFINFO_LIST, IFLA_VF_INFO, IFLA_VF_STATS}},
	{LINK, 1, .path = {IFLA_VFINFO_LIST, IFLA_VF_INFO, IFLA_VF_VLAN_LIST}},
	{LINK, 7, .path = {IFLA_VF_PORTS, IFLA_VF_PORT}},
	{LINK, 1, .path = {IFLA_AF_SPEC, AF_INET}},
	{LINK, 9, .path = {IFLA_AF_SPEC, AF_INET6}},
	{LINK, 1, .path = {IFLA_AF_SPEC, AF_MCTP}},
	{LINK, 8, .path = {IFLA_XDP}},
	{LINK, 3, .path = {IFLA_PROP_LIST}},
	{LINK, 2, .path = {IFLA_PROTO_DOWN_REASON}},
	{BRIDGE_LINK, 39, .path = {IFLA_PROTINFO}},
	{BRIDGE_LINK, 6, .path = {IFLA_AF_SPEC}},
	{BRIDGE_LINK, 3, .path = {IFLA_AF_SPEC, IFLA_BRIDGE_VLAN_TUNNEL_INFO}},
	{ROUTE(ADDR, AF_INET, sizeof(struct ifaddrmsg)), .last = 11},
	{IPV6_ROUTE, .last = 30},
	{IPV6_ROUTE, 17, .path = {RTA_METRICS}},
	{NEIGHBOUR, .last = 17},
	{NEIGHBOUR, 2, .path = {NDA_FDB_EXT_ATTRS}},
	{ROUTE(RULE, AF_INET, sizeof(struct rtmsg)), .last = 24},
	{QUEUE, .last = 15},
	{QUEUE, 8, .path = {TCA_STATS2}},
	{QUEUE, 2, .path = {TCA_STAB}},
	{ROUTE(ACTION, AF_UNSPEC, sizeof(struct tcamsg)), .last = 10},
	{ROUTE(NEIGHTBL, AF_UNSPEC, sizeof(struct ndtmsg)), .last = 9},
	{ROUTE(NEIGHTBL, AF_UNSPEC, sizeof(struct ndtmsg)), 19, .path = {NDTA_PARMS}},
	{ROUTE(ADDRLABEL, AF_INET6, 12), .last = 2},
	{{NETLINK_ROUTE, RTM_GETDCB, 0, AF_UNSPEC, 4}, .last = 16},
	{ROUTE(NETCONF, AF_UNSPEC, 4), .last = 8},
	{GROUPS, 1, .path = {MDBA_MDB, MDBA_MDB_ENTRY}},
	{GROUPS,
	 5,
	 {MDBA_MDB, MDBA_MDB_ENTRY, MDBA_MDB_ENTRY_INFO},
	 .before = sizeof(struct br_mdb_entry)},
	{GROUPS, 4, {MDBA_ROUTER, MDBA_ROUTER_PORT}, .before = sizeof(uint32_t)},
	{ROUTE(NSID, AF_UNSPEC, 4), .last = 5},
	{COUNTERS, .last = 5},
	{COUNTERS, 4, .path = {IFLA_STATS_LINK_XSTATS, LINK_XSTATS_TYPE_BRIDGE}},
	{COUNTERS, 9, .path = {IFLA_STATS_LINK_XSTATS, LINK_XSTATS_TYPE_BOND, 1}},
	{COUNTERS, 1, .path = {IFLA_STATS_LINK_OFFLOAD_XSTATS}},
	{COUNTERS, 1, .path = {IFLA_STATS_AF_SPEC, AF_MPLS}},
	{ROUTE(CACHEREPORT, RTNL_FAMILY_IPMR, 4), .last = 6},
	{ROUTE(CACHEREPORT, RTNL_FAMILY_IP6MR, 4), .last = 5},
	{NEXT_HOP, .last = 13},
	{NEXT_HOP, 4, .path = {12}},
	{NEXT_HOP, 3, .path = {13}},
	{INET_SOCKET, .last = 22},
	{INET_SOCKET, 6, .path = {INET_DIAG_ULP_INFO, INET_ULP_INFO_TLS}},
	{INET_SOCKET, 11, .path = {INET_DIAG_ULP_INFO, INET_ULP_INFO_MPTCP}},
	{INET_SOCKET, 3, .path = {INET_DIAG_SK_BPF_STORAGES, SK_DIAG_BPF_STORAGE}},
	{DIAG(NLM_F_REQUEST, AF_INET, sizeof(struct inet_diag_req_v2)), .last = 3},
	{DIAG(0, AF_UNIX, 16), .last = 7},
	{DIAG(0, AF_NETLINK, 28), .last = 4},
	{DIAG(0, AF_PACKET, 16), .last = 7},
	{DIAG(0, AF_SMC, 64), .last = 5},
	{{NETLINK_ROUTE, NLMSG_ERROR, NLM_F_CAPPED, 0, sizeof(struct nlmsgerr)}, .last = 6},
};

static void add_values(struct message *message, const struct list *list, int type)
{
	static const size_t sizes[] = {0, 1, 2, 6, 12, 16, 248};
	/* strace shows no more than seven bytes of these, whatever the hardware is. */
	bool hardware =
		list->body.type == RTM_NEWLINK && !list->path[0] &&
		(type == IFLA_ADDRESS || type == IFLA_BROADCAST || type == IFLA_PERM_ADDRESS);
	/* And it hides the bits of an opcode that mean nothing. */
	bool filter = list->body.family == AF_PACKET && type == PACKET_DIAG_FILTER;
	static const struct sock_filter program[32] = {BPF_STMT(BPF_LD | BPF_H | BPF_ABS, 12),
						       BPF_STMT(BPF_RET | BPF_K, 0xffff)};

	add_attribute(message, type, &(uint32_t){1}, sizeof(uint32_t));
	for (size_t i = 0; i < COUNT(sizes) && !(hardware && sizes[i] > 7); i++)
		add_attribute(message, type, filter ? program : NULL, sizes[i]);
}

static void offer_attribute(long fd, const struct list *list, int type)
{
	static const char zeros[sizeof(struct inet_diag_msg)];
	struct message message = {0};
	size_t starts[DEPTH];
	size_t depth = 0;

	add_header(&message, list->body.type, list->body.flags);
	message.bytes[add_bytes(&message, zeros, list->body.size)] = (char)list->body.family;
	for (; depth < DEPTH && list->path[depth]; depth++) {
		starts[depth] = add_attribute(&message, list->path[depth], NULL, 0);
		if (!depth && list->kind)
			add_attribute(&message,
				      list->path[1] == IFLA_INFO_SLAVE_DATA ? IFLA_INFO_SLAVE_KIND
									    : IFLA_INFO_KIND,
				      list->kind, strlen(list->kind) + 1);
	}
	add_bytes(&message, NULL, list->before);
	add_values(&message, list, type);
	while (depth)
		close_part(&message, starts[--depth]);
	close_part(&message, 0);
	offer(fd, &message);
}

int main(void)
{
	become_nobody();
	long route = open_netlink(NETLINK_ROUTE, 0);
	long sockets = open_netlink(NETLINK_SOCK_DIAG, 0);

	for (const struct list *list = lists; list < lists + COUNT(lists); list++)
		for (int type = 0; type <= list->last + 1; type++)
			offer_attribute(list->body.protocol == NETLINK_ROUTE ? route : sockets,
					list, type > list->last ? UNNAMED : type);
	return 0;
}
