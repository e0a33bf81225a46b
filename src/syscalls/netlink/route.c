/* NETLINK_ROUTE's messages about routes, their next hops, and the rules that choose a table. */
#include <arpa/inet.h>
#include <linux/fib_rules.h>
#include <linux/ip.h>
#include <linux/lwtunnel.h>
#include <linux/mroute.h>
#include <linux/mroute6.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>

/* mroute6.h has a macro of the same name as a row does. */
#undef IF_SET

#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

CONSTANTS_OR(route_scopes, NULL, RT_SCOPE_UNIVERSE, RT_SCOPE_SITE, RT_SCOPE_LINK, RT_SCOPE_HOST,
	     RT_SCOPE_NOWHERE);
CONSTANTS(route_types, "RTN_", RTN_UNSPEC, RTN_UNICAST, RTN_LOCAL, RTN_BROADCAST, RTN_ANYCAST,
	  RTN_MULTICAST, RTN_BLACKHOLE, RTN_UNREACHABLE, RTN_PROHIBIT, RTN_THROW, RTN_NAT,
	  RTN_XRESOLVE);
static CONSTANTS_OR(tables, NULL, RT_TABLE_UNSPEC, RT_TABLE_COMPAT, RT_TABLE_DEFAULT, RT_TABLE_MAIN,
		    RT_TABLE_LOCAL);
static CONSTANTS(origins, "RTPROT_", RTPROT_UNSPEC, RTPROT_REDIRECT, RTPROT_KERNEL, RTPROT_BOOT,
		 RTPROT_STATIC, RTPROT_GATED, RTPROT_RA, RTPROT_MRT, RTPROT_ZEBRA, RTPROT_BIRD,
		 RTPROT_DNROUTED, RTPROT_XORP, RTPROT_NTK, RTPROT_DHCP, RTPROT_MROUTED,
		 RTPROT_KEEPALIVED, RTPROT_BABEL, RTPROT_OPENR, RTPROT_BGP, RTPROT_ISIS,
		 RTPROT_OSPF, RTPROT_RIP, RTPROT_EIGRP, RTPROT_OVN);
static CONSTANTS(route_flags, "RTM_F_", RTM_F_NOTIFY, RTM_F_CLONED, RTM_F_EQUALIZE, RTM_F_PREFIX,
		 RTM_F_LOOKUP_TABLE, RTM_F_FIB_MATCH, RTM_F_OFFLOAD, RTM_F_TRAP,
		 RTM_F_OFFLOAD_FAILED);
static CONSTANTS(hop_flags, "RTNH_F_", RTNH_F_DEAD, RTNH_F_PERVASIVE, RTNH_F_ONLINK, RTNH_F_OFFLOAD,
		 RTNH_F_LINKDOWN, RTNH_F_UNRESOLVED, RTNH_F_TRAP);
static CONSTANTS(services, "IPTOS_TOS_", IPTOS_LOWDELAY, IPTOS_THROUGHPUT, IPTOS_RELIABILITY,
		 IPTOS_MINCOST);
static CONSTANTS(encapsulations, "LWTUNNEL_ENCAP_", LWTUNNEL_ENCAP_NONE, LWTUNNEL_ENCAP_MPLS,
		 LWTUNNEL_ENCAP_IP, LWTUNNEL_ENCAP_ILA, LWTUNNEL_ENCAP_IP6, LWTUNNEL_ENCAP_SEG6,
		 LWTUNNEL_ENCAP_BPF, LWTUNNEL_ENCAP_SEG6_LOCAL, LWTUNNEL_ENCAP_RPL);

#define AS_TABLE AS_VALUE(as_choice, 4, .constants = &tables)
#define AS_ENCAPSULATION AS_VALUE(as_choice, 2, .constants = &encapsulations)

/* Routes */

#define RECORD struct rta_cacheinfo
static STRUCT(a_cache, UNSIGNED(rta_clntref), UNSIGNED(rta_lastuse), UNSIGNED(rta_expires),
	      UNSIGNED(rta_error), UNSIGNED(rta_used), HEXED(rta_id), UNSIGNED(rta_ts),
	      UNSIGNED(rta_tsage));
#undef RECORD

#define RECORD struct rta_mfc_stats
static STRUCT(forwarding_counters, UNSIGNED(mfcs_packets), UNSIGNED(mfcs_bytes),
	      UNSIGNED(mfcs_wrong_if));
#undef RECORD

#define RECORD struct rtnexthop
static STRUCT(a_path, UNSIGNED(rtnh_len), ANY_OF(rtnh_flags, hop_flags), UNSIGNED(rtnh_hops),
	      IFINDEX(rtnh_ifindex));
#undef RECORD

#define RECORD struct rtmsg
static STRUCT(a_route, FAMILY_OF(rtm_family), UNSIGNED(rtm_dst_len), UNSIGNED(rtm_src_len),
	      ANY_OF(rtm_tos, services), ONE_OF(rtm_table, tables), ONE_OF(rtm_protocol, origins),
	      ONE_OF(rtm_scope, route_scopes), ONE_OF(rtm_type, route_types),
	      ANY_OF(rtm_flags, route_flags));
#undef RECORD

static void print_path(struct view *view, const void *attributes, struct region where)
{
	struct rtnexthop path;

	if (!view_read(view, where.address, &path, sizeof(path)))
		return;
	put(view, where.size > sizeof(path) ? "[" : "");
	print_object(view, &a_path, &path);
	print_attributes_after(view, attributes, where, sizeof(path));
	put(view, where.size > sizeof(path) ? "]" : "");
}

PAYLOAD(print_paths)
{
	static const struct framing paths = {sizeof(struct rtnexthop), sizeof(uint16_t), true,
					     print_path};

	print_framed(view, &paths, payload->table, where);
	return true;
}

PAYLOAD(print_gateway)
{
	struct region host = region_after(where, sizeof(sa_family_t));
	sa_family_t family;

	if (where.size < sizeof(family))
		return false;
	if (!view_read(view, where.address, &family, sizeof(family)))
		return true;
	put(view, "{rtvia_family=");
	print_choice(view, &address_families, family);
	if (host.size)
		print_trailing_host(view, "rtvia_addr", family, host);
	put(view, "}");
	return true;
}

static ATTRIBUTES(metrics, "RTAX_", RAW(RTAX_UNSPEC), U32(RTAX_LOCK), U32(RTAX_MTU),
		  U32(RTAX_WINDOW), U32(RTAX_RTT), U32(RTAX_RTTVAR), U32(RTAX_SSTHRESH),
		  U32(RTAX_CWND), U32(RTAX_ADVMSS), U32(RTAX_REORDERING), U32(RTAX_HOPLIMIT),
		  U32(RTAX_INITCWND), U32(RTAX_FEATURES), U32(RTAX_RTO_MIN), U32(RTAX_INITRWND),
		  U32(RTAX_QUICKACK), TEXT(RTAX_CC_ALGO), RAW(RTAX_FASTOPEN_NO_COOKIE));

static const struct attribute_table route_attributes;

static ATTRIBUTES(route_attributes, "RTA_", RAW(RTA_UNSPEC), HOST(RTA_DST), HOST(RTA_SRC),
		  INTERFACE(RTA_IIF), INTERFACE(RTA_OIF), HOST(RTA_GATEWAY), U32(RTA_PRIORITY),
		  HOST(RTA_PREFSRC), NEST(RTA_METRICS, metrics),
		  ATTR(RTA_MULTIPATH, .print = print_paths, .table = &route_attributes),
		  U32(RTA_PROTOINFO), U32(RTA_FLOW), ATTR(RTA_CACHEINFO, AS_STRUCT(a_cache)),
		  RAW(RTA_SESSION), U32(RTA_MP_ALGO), ATTR(RTA_TABLE, AS_TABLE), U32(RTA_MARK),
		  ATTR(RTA_MFC_STATS, AS_STRUCT(forwarding_counters)),
		  ATTR(RTA_VIA, .print = print_gateway), HOST(RTA_NEWDST), U8(RTA_PREF),
		  ATTR(RTA_ENCAP_TYPE, AS_ENCAPSULATION), RAW(RTA_ENCAP), U64(RTA_EXPIRES),
		  RAW(RTA_PAD), U32(RTA_UID), U8(RTA_TTL_PROPAGATE), U8(RTA_IP_PROTO),
		  U16(RTA_SPORT), U16(RTA_DPORT), RAW(RTA_NH_ID),
		  ATTR(RTA_FLOWLABEL, AS_VALUE(as_swapped, 4)), RAW(RTA_DEL_REASON));

const struct payload route_body = {AS_BODY(a_route, &route_attributes)};

/* Rules */

static CONSTANTS(rule_tables, "RT_TABLE_", RT_TABLE_UNSPEC, RT_TABLE_COMPAT, RT_TABLE_DEFAULT,
		 RT_TABLE_MAIN, RT_TABLE_LOCAL);
static CONSTANTS(rule_actions, "FR_ACT_", FR_ACT_UNSPEC, FR_ACT_TO_TBL, FR_ACT_GOTO, FR_ACT_NOP,
		 FR_ACT_RES3, FR_ACT_RES4, FR_ACT_BLACKHOLE, FR_ACT_UNREACHABLE, FR_ACT_PROHIBIT);
static CONSTANTS(rule_flags, "FIB_RULE_", FIB_RULE_PERMANENT, FIB_RULE_INVERT, FIB_RULE_UNRESOLVED,
		 FIB_RULE_IIF_DETACHED, FIB_RULE_OIF_DETACHED, FIB_RULE_FIND_SADDR);

#define RECORD struct fib_rule_uid_range
static STRUCT(a_user_range, UNSIGNED(start), UNSIGNED(end));
#undef RECORD

#define RECORD struct fib_rule_port_range
static STRUCT(a_port_range, UNSIGNED(start), UNSIGNED(end));
#undef RECORD

#define RECORD struct fib_rule_hdr
static STRUCT(a_rule, FAMILY_OF(family), UNSIGNED(dst_len), UNSIGNED(src_len),
	      ANY_OF(tos, services), ONE_OF(table, rule_tables), ONE_OF(action, rule_actions),
	      ANY_OF(flags, rule_flags));
#undef RECORD

static ATTRIBUTES(rule_attributes, "FRA_", RAW(FRA_UNSPEC), HOST(FRA_DST), HOST(FRA_SRC),
		  TEXT(FRA_IIFNAME), U32(FRA_GOTO), RAW(FRA_UNUSED2), U32(FRA_PRIORITY),
		  RAW(FRA_UNUSED3), RAW(FRA_UNUSED4), RAW(FRA_UNUSED5), U32(FRA_FWMARK),
		  U32(FRA_FLOW), ATTR(FRA_TUN_ID, AS_VALUE(as_swapped, 8)),
		  U32(FRA_SUPPRESS_IFGROUP), U32(FRA_SUPPRESS_PREFIXLEN), ATTR(FRA_TABLE, AS_TABLE),
		  U32(FRA_FWMASK), TEXT(FRA_OIFNAME), RAW(FRA_PAD), U8(FRA_L3MDEV),
		  ATTR(FRA_UID_RANGE, AS_STRUCT(a_user_range)),
		  ATTR(FRA_PROTOCOL, AS_VALUE(as_choice, 1, .constants = &origins)),
		  ATTR(FRA_IP_PROTO, AS_CHOICE(0, internet_protocols)),
		  ATTR(FRA_SPORT_RANGE, AS_STRUCT(a_port_range)),
		  ATTR(FRA_DPORT_RANGE, AS_STRUCT(a_port_range)), U8(FRA_DSCP),
		  ATTR(FRA_FLOWLABEL, AS_VALUE(as_swapped, 4)),
		  ATTR(FRA_FLOWLABEL_MASK, AS_VALUE(as_swapped, 4)), X16(FRA_SPORT_MASK),
		  X16(FRA_DPORT_MASK), ATTR(FRA_DSCP_MASK, AS_VALUE(as_hex, 1)));

const struct payload rule_body = {AS_BODY(a_rule, &rule_attributes)};

/* Next hops */

static CONSTANTS(group_types, "NEXTHOP_GRP_TYPE_", NEXTHOP_GRP_TYPE_MPATH, NEXTHOP_GRP_TYPE_RES);

#define RECORD struct nexthop_grp
static STRUCT(a_group_member, UNSIGNED(id), UNSIGNED(weight), RESERVED(resvd1, weight, 1),
	      HEXED(resvd2, OPTIONAL));
#undef RECORD

#define RECORD struct nhmsg
static STRUCT(a_next_hop, FAMILY_OF(nh_family), ONE_OF(nh_scope, route_scopes),
	      ONE_OF(nh_protocol, origins), HEXED(resvd, OPTIONAL), ANY_OF(nh_flags, hop_flags));
#undef RECORD

static ATTRIBUTES(resilient_group, "NHA_RES_GROUP_", RAW(NHA_RES_GROUP_PAD),
		  U16(NHA_RES_GROUP_BUCKETS), TICKS(NHA_RES_GROUP_IDLE_TIMER),
		  TICKS(NHA_RES_GROUP_UNBALANCED_TIMER), TICKS(NHA_RES_GROUP_UNBALANCED_TIME));
static ATTRIBUTES(bucket, "NHA_RES_BUCKET_", RAW(NHA_RES_BUCKET_PAD), U16(NHA_RES_BUCKET_INDEX),
		  TICKS(NHA_RES_BUCKET_IDLE_TIME), U32(NHA_RES_BUCKET_NH_ID));
static ATTRIBUTES(hop_attributes, "NHA_", RAW(NHA_UNSPEC), U32(NHA_ID),
		  ATTR(NHA_GROUP, AS_ARRAY(a_group_member)),
		  ATTR(NHA_GROUP_TYPE, AS_CHOICE(2, group_types)), U32(NHA_BLACKHOLE),
		  INTERFACE(NHA_OIF), HOST(NHA_GATEWAY), ATTR(NHA_ENCAP_TYPE, AS_ENCAPSULATION),
		  RAW(NHA_ENCAP), U32(NHA_GROUPS), INTERFACE(NHA_MASTER), U32(NHA_FDB),
		  NEST(NHA_RES_GROUP, resilient_group), NEST(NHA_RES_BUCKET, bucket),
		  RAW(NHA_OP_FLAGS), RAW(NHA_GROUP_STATS), RAW(NHA_HW_STATS_ENABLE),
		  RAW(NHA_HW_STATS_USED), RAW(NHA_DST_PORT));

const struct payload next_hop_body = {AS_BODY(a_next_hop, &hop_attributes)};

/* Multicast packets that have no route */

static CONSTANTS_OR(report_families, "RTNL_FAMILY_???", RTNL_FAMILY_IPMR, RTNL_FAMILY_IP6MR);
static CONSTANTS(ipv4_reasons, "IGMPMSG_", IGMPMSG_NOCACHE, IGMPMSG_WRONGVIF, IGMPMSG_WHOLEPKT,
		 IGMPMSG_WRVIFWHOLE);
static CONSTANTS(ipv6_reasons, "MRT6MSG_", MRT6MSG_NOCACHE, MRT6MSG_WRONGMIF, MRT6MSG_WHOLEPKT);

SHOW(show_report_family)
{
	print_choice(view, value < AF_MAX ? &address_families : &report_families, value);
}

static TEXT_TYPE(as_report_family, show_report_family);

#define RECORD struct rtgenmsg
static STRUCT(a_report, MEMBER(rtgen_family, as_report_family));
#undef RECORD

static ATTRIBUTES(ipv4_report, "IPMRA_CREPORT_", RAW(IPMRA_CREPORT_UNSPEC),
		  ATTR(IPMRA_CREPORT_MSGTYPE, AS_CHOICE(1, ipv4_reasons)),
		  U32(IPMRA_CREPORT_VIF_ID), ATTR(IPMRA_CREPORT_SRC_ADDR, AS_VALUE(as_host, 4)),
		  ATTR(IPMRA_CREPORT_DST_ADDR, AS_VALUE(as_host, 4)), RAW(IPMRA_CREPORT_PKT),
		  U32(IPMRA_CREPORT_TABLE));
static ATTRIBUTES(ipv6_report, "IP6MRA_CREPORT_", RAW(IP6MRA_CREPORT_UNSPEC),
		  ATTR(IP6MRA_CREPORT_MSGTYPE, AS_CHOICE(1, ipv6_reasons)),
		  U32(IP6MRA_CREPORT_MIF_ID), ATTR(IP6MRA_CREPORT_SRC_ADDR, AS_VALUE(as_host, 16)),
		  ATTR(IP6MRA_CREPORT_DST_ADDR, AS_VALUE(as_host, 16)), RAW(IP6MRA_CREPORT_PKT));

PAYLOAD(print_cache_report)
{
	struct region rest = region_after(where, NLMSG_ALIGN(sizeof(struct rtgenmsg)));
	struct rtgenmsg report;

	if (!view_read(view, where.address, &report, sizeof(report)))
		return true;
	print_object(view, &a_report, &report);
	if (!rest.size)
		return true;
	put(view, ", ");
	if (report.rtgen_family == RTNL_FAMILY_IPMR)
		print_attributes(view, &ipv4_report, rest);
	else if (report.rtgen_family == RTNL_FAMILY_IP6MR)
		print_attributes(view, &ipv6_report, rest);
	else
		print_region(view, rest);
	return true;
}

const struct payload cache_report_body = {.print = print_cache_report};
