/* NETLINK_ROUTE: which body each type of message has. */
#include <linux/net_namespace.h>
#include <linux/rtnetlink.h>
#include <sys/socket.h>

#include "syscalls/netlink/protocol.h"
#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

static CONSTANTS(types, "RTM_", RTM_NEWLINK, RTM_DELLINK, RTM_GETLINK, RTM_SETLINK, RTM_NEWADDR,
		 RTM_DELADDR, RTM_GETADDR, RTM_NEWROUTE, RTM_DELROUTE, RTM_GETROUTE, RTM_NEWNEIGH,
		 RTM_DELNEIGH, RTM_GETNEIGH, RTM_NEWRULE, RTM_DELRULE, RTM_GETRULE, RTM_NEWQDISC,
		 RTM_DELQDISC, RTM_GETQDISC, RTM_NEWTCLASS, RTM_DELTCLASS, RTM_GETTCLASS,
		 RTM_NEWTFILTER, RTM_DELTFILTER, RTM_GETTFILTER, RTM_NEWACTION, RTM_DELACTION,
		 RTM_GETACTION, RTM_NEWPREFIX, RTM_GETMULTICAST, RTM_GETANYCAST, RTM_NEWNEIGHTBL,
		 RTM_GETNEIGHTBL, RTM_SETNEIGHTBL, RTM_NEWNDUSEROPT, RTM_NEWADDRLABEL,
		 RTM_DELADDRLABEL, RTM_GETADDRLABEL, RTM_GETDCB, RTM_SETDCB, RTM_NEWNETCONF,
		 RTM_DELNETCONF, RTM_GETNETCONF, RTM_NEWMDB, RTM_DELMDB, RTM_GETMDB, RTM_NEWNSID,
		 RTM_DELNSID, RTM_GETNSID, RTM_NEWSTATS, RTM_GETSTATS, RTM_NEWCACHEREPORT,
		 RTM_NEWCHAIN, RTM_DELCHAIN, RTM_GETCHAIN, RTM_NEWNEXTHOP, RTM_DELNEXTHOP,
		 RTM_GETNEXTHOP, RTM_NEWLINKPROP, RTM_DELLINKPROP, RTM_GETLINKPROP, RTM_NEWVLAN,
		 RTM_DELVLAN, RTM_GETVLAN, RTM_NEWNEXTHOPBUCKET, RTM_DELNEXTHOPBUCKET,
		 RTM_GETNEXTHOPBUCKET, RTM_NEWMULTICAST, RTM_DELMULTICAST, RTM_NEWANYCAST,
		 RTM_DELANYCAST);

#define RECORD struct rtgenmsg
static STRUCT(a_family, FAMILY_OF(rtgen_family));
#undef RECORD

static ATTRIBUTES(namespace_attributes, "NETNSA_", RAW(NETNSA_NONE), S32(NETNSA_NSID),
		  U32(NETNSA_PID), ATTR(NETNSA_FD, AS_VALUE(as_fd, 4)), S32(NETNSA_TARGET_NSID),
		  S32(NETNSA_CURRENT_NSID));
static const struct payload namespace_body = {AS_BODY(a_family, &namespace_attributes)};

/* The types come in fours: new, delete, get and set. */
static const struct {
	uint16_t first, last;
	const struct payload *body;
} subjects[] = {
	{RTM_NEWLINK, RTM_SETLINK, &link_body},
	{RTM_NEWADDR, RTM_GETADDR, &address_body},
	{RTM_NEWROUTE, RTM_GETROUTE, &route_body},
	{RTM_NEWNEIGH, RTM_GETNEIGH, &neighbour_body},
	{RTM_NEWRULE, RTM_GETRULE, &rule_body},
	{RTM_NEWQDISC, RTM_GETQDISC, &traffic_control_body},
	{RTM_NEWTCLASS, RTM_GETTCLASS, &traffic_control_body},
	{RTM_NEWTFILTER, RTM_GETTFILTER, &traffic_control_body},
	{RTM_NEWACTION, RTM_GETACTION, &traffic_action_body},
	{RTM_GETMULTICAST, RTM_GETMULTICAST, &address_body},
	{RTM_GETANYCAST, RTM_GETANYCAST, &address_body},
	{RTM_NEWNEIGHTBL, RTM_NEWNEIGHTBL, &neighbour_table_body},
	{RTM_GETNEIGHTBL, RTM_SETNEIGHTBL, &neighbour_table_body},
	{RTM_NEWADDRLABEL, RTM_GETADDRLABEL, &address_label_body},
	{RTM_GETDCB, RTM_SETDCB, &data_center_body},
	{RTM_NEWNETCONF, RTM_GETNETCONF, &configuration_body},
	{RTM_NEWMDB, RTM_GETMDB, &multicast_database_body},
	{RTM_NEWNSID, RTM_GETNSID, &namespace_body},
	{RTM_NEWSTATS, RTM_NEWSTATS, &link_statistics_body},
	{RTM_GETSTATS, RTM_GETSTATS, &link_statistics_body},
	{RTM_NEWCACHEREPORT, RTM_NEWCACHEREPORT, &cache_report_body},
	{RTM_NEWCHAIN, RTM_GETCHAIN, &traffic_control_body},
	{RTM_NEWNEXTHOP, RTM_GETNEXTHOP, &next_hop_body},
};

static const struct payload *body(struct message_start start)
{
	/* A bridge's entries are asked for with either struct, and the kernel goes by the size. */
	if (start.type == RTM_GETNEIGH && start.family == AF_BRIDGE &&
	    (start.size == sizeof(struct ifinfomsg) ||
	     start.size == sizeof(struct ifinfomsg) + RTA_SPACE(sizeof(uint32_t))))
		return &link_body;
	for (size_t i = 0; i < COUNT_OF(subjects); i++)
		if (start.type >= subjects[i].first && start.type <= subjects[i].last)
			return subjects[i].body;
	return &unknown_body;
}

static enum netlink_verb verb(uint16_t type)
{
	static const enum netlink_verb verbs[] = {VERB_NEW, VERB_DELETE, VERB_GET, VERB_OTHER};

	/* The kernel takes NLM_F_ROOT there to mean all actions. */
	return type == RTM_DELACTION ? VERB_GET : verbs[type % COUNT_OF(verbs)];
}

const struct netlink_protocol route_protocol = {.types = &types, .verb = verb, .body = body};
