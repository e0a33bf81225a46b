/* What NETLINK_ROUTE says of bridges: their settings, ports, counters and multicast groups. */
#include <arpa/inet.h>
#include <linux/if_bridge.h>
#include <linux/if_link.h>

#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

/* Settings */

static CONSTANTS(switches, "1<<BR_BOOLOPT_", BR_BOOLOPT_NO_LL_LEARN, BR_BOOLOPT_MCAST_VLAN_SNOOPING,
		 BR_BOOLOPT_MST_ENABLE, BR_BOOLOPT_MDB_OFFLOAD_FAIL_NOTIFICATION,
		 BR_BOOLOPT_FDB_LOCAL_VLAN_0);
static CONSTANTS(bridge_flags, "BRIDGE_FLAGS_", BRIDGE_FLAGS_MASTER, BRIDGE_FLAGS_SELF);
static CONSTANTS(bridge_modes, "BRIDGE_MODE_", BRIDGE_MODE_VEB, BRIDGE_MODE_VEPA,
		 BRIDGE_MODE_UNDEF);
static CONSTANTS(vlan_flags, "BRIDGE_VLAN_INFO_", BRIDGE_VLAN_INFO_MASTER, BRIDGE_VLAN_INFO_PVID,
		 BRIDGE_VLAN_INFO_UNTAGGED, BRIDGE_VLAN_INFO_RANGE_BEGIN,
		 BRIDGE_VLAN_INFO_RANGE_END, BRIDGE_VLAN_INFO_BRENTRY, BRIDGE_VLAN_INFO_ONLY_OPTS);

#define RECORD struct ifla_bridge_id
static STRUCT(a_bridge_id, ELEMENTS(prio, a_byte), MEMBER(addr, as_hardware_address));
#undef RECORD

#define RECORD struct br_boolopt_multi
static STRUCT(a_switch_set, MEMBER(optval, as_bit_numbers, .constants = &switches),
	      MEMBER(optmask, as_bit_numbers, .constants = &switches));
#undef RECORD

#define RECORD struct bridge_vlan_info
static STRUCT(a_vlan, ANY_OF(flags, vlan_flags), UNSIGNED(vid));
#undef RECORD

SHOW(show_vlan_protocol)
{
	struct constants names = frame_types;

	names.unknown = "ETHER_P_???";
	print_frame_type(view, &names, (uint16_t)value);
}

static TEXT_TYPE(as_vlan_protocol, show_vlan_protocol);

static ATTRIBUTES(queriers, "BRIDGE_QUERIER_", RAW(BRIDGE_QUERIER_UNSPEC),
		  ATTR(BRIDGE_QUERIER_IP_ADDRESS, AS_VALUE(as_host, sizeof(struct in_addr))),
		  INTERFACE(BRIDGE_QUERIER_IP_PORT), TICKS(BRIDGE_QUERIER_IP_OTHER_TIMER),
		  RAW(BRIDGE_QUERIER_PAD),
		  ATTR(BRIDGE_QUERIER_IPV6_ADDRESS, AS_VALUE(as_host, sizeof(struct in6_addr))),
		  INTERFACE(BRIDGE_QUERIER_IPV6_PORT), TICKS(BRIDGE_QUERIER_IPV6_OTHER_TIMER));

ATTRIBUTES(bridge_attributes, "IFLA_BR_", RAW(IFLA_BR_UNSPEC), TICKS(IFLA_BR_FORWARD_DELAY),
	   TICKS(IFLA_BR_HELLO_TIME), TICKS(IFLA_BR_MAX_AGE), TICKS(IFLA_BR_AGEING_TIME),
	   U32(IFLA_BR_STP_STATE), U16(IFLA_BR_PRIORITY), U8(IFLA_BR_VLAN_FILTERING),
	   ATTR(IFLA_BR_VLAN_PROTOCOL, AS_NUMBER(as_vlan_protocol, 2)), X16(IFLA_BR_GROUP_FWD_MASK),
	   ATTR(IFLA_BR_ROOT_ID, AS_STRUCT(a_bridge_id)),
	   ATTR(IFLA_BR_BRIDGE_ID, AS_STRUCT(a_bridge_id)), U16(IFLA_BR_ROOT_PORT),
	   U32(IFLA_BR_ROOT_PATH_COST), U8(IFLA_BR_TOPOLOGY_CHANGE),
	   U8(IFLA_BR_TOPOLOGY_CHANGE_DETECTED), TICKS(IFLA_BR_HELLO_TIMER),
	   TICKS(IFLA_BR_TCN_TIMER), TICKS(IFLA_BR_TOPOLOGY_CHANGE_TIMER), TICKS(IFLA_BR_GC_TIMER),
	   HARDWARE(IFLA_BR_GROUP_ADDR), RAW(IFLA_BR_FDB_FLUSH), U8(IFLA_BR_MCAST_ROUTER),
	   U8(IFLA_BR_MCAST_SNOOPING), U8(IFLA_BR_MCAST_QUERY_USE_IFADDR),
	   U8(IFLA_BR_MCAST_QUERIER), U32(IFLA_BR_MCAST_HASH_ELASTICITY),
	   U32(IFLA_BR_MCAST_HASH_MAX), U32(IFLA_BR_MCAST_LAST_MEMBER_CNT),
	   U32(IFLA_BR_MCAST_STARTUP_QUERY_CNT), TICKS(IFLA_BR_MCAST_LAST_MEMBER_INTVL),
	   TICKS(IFLA_BR_MCAST_MEMBERSHIP_INTVL), TICKS(IFLA_BR_MCAST_QUERIER_INTVL),
	   TICKS(IFLA_BR_MCAST_QUERY_INTVL), TICKS(IFLA_BR_MCAST_QUERY_RESPONSE_INTVL),
	   TICKS(IFLA_BR_MCAST_STARTUP_QUERY_INTVL), U8(IFLA_BR_NF_CALL_IPTABLES),
	   U8(IFLA_BR_NF_CALL_IP6TABLES), U8(IFLA_BR_NF_CALL_ARPTABLES),
	   U16(IFLA_BR_VLAN_DEFAULT_PVID), RAW(IFLA_BR_PAD), U8(IFLA_BR_VLAN_STATS_ENABLED),
	   U8(IFLA_BR_MCAST_STATS_ENABLED), U8(IFLA_BR_MCAST_IGMP_VERSION),
	   U8(IFLA_BR_MCAST_MLD_VERSION), U8(IFLA_BR_VLAN_STATS_PER_PORT),
	   ATTR(IFLA_BR_MULTI_BOOLOPT, AS_STRUCT(a_switch_set)),
	   NEST(IFLA_BR_MCAST_QUERIER_STATE, queriers), U32(IFLA_BR_FDB_N_LEARNED),
	   U32(IFLA_BR_FDB_MAX_LEARNED), U32(IFLA_BR_STP_MODE));

ATTRIBUTES(bridge_port_attributes, "IFLA_BRPORT_", RAW(IFLA_BRPORT_UNSPEC), U8(IFLA_BRPORT_STATE),
	   U16(IFLA_BRPORT_PRIORITY), U32(IFLA_BRPORT_COST), U8(IFLA_BRPORT_MODE),
	   U8(IFLA_BRPORT_GUARD), U8(IFLA_BRPORT_PROTECT), U8(IFLA_BRPORT_FAST_LEAVE),
	   U8(IFLA_BRPORT_LEARNING), U8(IFLA_BRPORT_UNICAST_FLOOD), U8(IFLA_BRPORT_PROXYARP),
	   U8(IFLA_BRPORT_LEARNING_SYNC), U8(IFLA_BRPORT_PROXYARP_WIFI),
	   ATTR(IFLA_BRPORT_ROOT_ID, AS_STRUCT(a_bridge_id)),
	   ATTR(IFLA_BRPORT_BRIDGE_ID, AS_STRUCT(a_bridge_id)), U16(IFLA_BRPORT_DESIGNATED_PORT),
	   U16(IFLA_BRPORT_DESIGNATED_COST), U16(IFLA_BRPORT_ID), U16(IFLA_BRPORT_NO),
	   U8(IFLA_BRPORT_TOPOLOGY_CHANGE_ACK), U8(IFLA_BRPORT_CONFIG_PENDING),
	   TICKS(IFLA_BRPORT_MESSAGE_AGE_TIMER), TICKS(IFLA_BRPORT_FORWARD_DELAY_TIMER),
	   TICKS(IFLA_BRPORT_HOLD_TIMER), RAW(IFLA_BRPORT_FLUSH), U8(IFLA_BRPORT_MULTICAST_ROUTER),
	   RAW(IFLA_BRPORT_PAD), U8(IFLA_BRPORT_MCAST_FLOOD), U8(IFLA_BRPORT_MCAST_TO_UCAST),
	   U8(IFLA_BRPORT_VLAN_TUNNEL), U8(IFLA_BRPORT_BCAST_FLOOD),
	   X16(IFLA_BRPORT_GROUP_FWD_MASK), U8(IFLA_BRPORT_NEIGH_SUPPRESS),
	   U8(IFLA_BRPORT_ISOLATED), INTERFACE(IFLA_BRPORT_BACKUP_PORT),
	   U8(IFLA_BRPORT_MRP_RING_OPEN), U8(IFLA_BRPORT_MRP_IN_OPEN),
	   U32(IFLA_BRPORT_MCAST_EHT_HOSTS_LIMIT), U32(IFLA_BRPORT_MCAST_EHT_HOSTS_CNT),
	   U8(IFLA_BRPORT_LOCKED), U8(IFLA_BRPORT_MAB), U32(IFLA_BRPORT_MCAST_N_GROUPS),
	   U32(IFLA_BRPORT_MCAST_MAX_GROUPS), U8(IFLA_BRPORT_NEIGH_VLAN_SUPPRESS),
	   U32(IFLA_BRPORT_BACKUP_NHID), U8(IFLA_BRPORT_NEIGH_FORWARD_GRAT));

static ATTRIBUTES(tunnels, "IFLA_BRIDGE_VLAN_TUNNEL_", RAW(IFLA_BRIDGE_VLAN_TUNNEL_UNSPEC),
		  U32(IFLA_BRIDGE_VLAN_TUNNEL_ID), U16(IFLA_BRIDGE_VLAN_TUNNEL_VID),
		  ATTR(IFLA_BRIDGE_VLAN_TUNNEL_FLAGS, AS_FLAGS(2, vlan_flags)));

ATTRIBUTES(bridge_family_attributes, "IFLA_BRIDGE_",
	   ATTR(IFLA_BRIDGE_FLAGS, AS_FLAGS(2, bridge_flags)),
	   ATTR(IFLA_BRIDGE_MODE, AS_CHOICE(2, bridge_modes)),
	   ATTR(IFLA_BRIDGE_VLAN_INFO, AS_STRUCT_AND_REST(a_vlan)),
	   NEST(IFLA_BRIDGE_VLAN_TUNNEL_INFO, tunnels), RAW(IFLA_BRIDGE_MRP), RAW(IFLA_BRIDGE_CFM),
	   RAW(IFLA_BRIDGE_MST));

/* Counters */

static CONSTANTS(directions, "BR_MCAST_DIR_", BR_MCAST_DIR_RX, BR_MCAST_DIR_TX);

SHOW(show_both_ways)
{
	uint64_t counts[BR_MCAST_DIR_SIZE];

	memcpy(counts, view->member, sizeof(counts));
	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		put(view, i ? ", " : "[");
		print_index(view, &directions, i);
		text_uint(view->out, counts[i]);
	}
	put(view, "]");
}

static TEXT_TYPE(as_both_ways, show_both_ways);

#define BOTH_WAYS(field) MEMBER(field, as_both_ways)
#define RECORD struct br_mcast_stats
static STRUCT(multicast_counters, BOTH_WAYS(igmp_v1queries), BOTH_WAYS(igmp_v2queries),
	      BOTH_WAYS(igmp_v3queries), BOTH_WAYS(igmp_leaves), BOTH_WAYS(igmp_v1reports),
	      BOTH_WAYS(igmp_v2reports), BOTH_WAYS(igmp_v3reports), UNSIGNED(igmp_parse_errors),
	      BOTH_WAYS(mld_v1queries), BOTH_WAYS(mld_v2queries), BOTH_WAYS(mld_leaves),
	      BOTH_WAYS(mld_v1reports), BOTH_WAYS(mld_v2reports), UNSIGNED(mld_parse_errors),
	      BOTH_WAYS(mcast_bytes), BOTH_WAYS(mcast_packets));
#undef RECORD

#define RECORD struct bridge_vlan_xstats
static STRUCT(vlan_counters, UNSIGNED(rx_bytes), UNSIGNED(rx_packets), UNSIGNED(tx_bytes),
	      UNSIGNED(tx_packets), UNSIGNED(vid), ANY_OF(flags, vlan_flags),
	      HEXED(pad2, OPTIONAL));
#undef RECORD

#define RECORD struct bridge_stp_xstats
static STRUCT(spanning_tree_counters, UNSIGNED(transition_blk), UNSIGNED(transition_fwd),
	      UNSIGNED(rx_bpdu), UNSIGNED(tx_bpdu), UNSIGNED(rx_tcn), UNSIGNED(tx_tcn));
#undef RECORD

ATTRIBUTES(bridge_statistics, "BRIDGE_XSTATS_", RAW(BRIDGE_XSTATS_UNSPEC),
	   ATTR(BRIDGE_XSTATS_VLAN, AS_STRUCT_AND_REST(vlan_counters)),
	   ATTR(BRIDGE_XSTATS_MCAST, AS_STRUCT_AND_REST(multicast_counters)),
	   RAW(BRIDGE_XSTATS_PAD),
	   ATTR(BRIDGE_XSTATS_STP, AS_STRUCT_AND_REST(spanning_tree_counters)));

/* Multicast groups */

static CONSTANTS(group_states, "MDB_", MDB_TEMPORARY, MDB_PERMANENT);
static CONSTANTS(group_flags, "MDB_FLAGS_", MDB_FLAGS_OFFLOAD, MDB_FLAGS_FAST_LEAVE,
		 MDB_FLAGS_STAR_EXCL, MDB_FLAGS_BLOCKED, MDB_FLAGS_OFFLOAD_FAILED);
static CONSTANTS(router_types, "MDB_RTR_TYPE_", MDB_RTR_TYPE_DISABLED, MDB_RTR_TYPE_TEMP_QUERY,
		 MDB_RTR_TYPE_PERM, MDB_RTR_TYPE_TEMP);

SHOW(show_group)
{
	struct br_mdb_entry entry;

	memcpy(&entry, view->record, sizeof(entry));
	put(view, "{u=");
	print_host(view, "u", ntohs(entry.addr.proto), &entry.addr.u, sizeof(entry.addr.u));
	put(view, ", proto=");
	print_frame_type(view, &address_families, entry.addr.proto);
	put(view, "}");
}

static TEXT_TYPE(as_multicast_group, show_group);
static SCALAR(a_port, 4, as_ifindex);

#define RECORD struct br_mdb_entry
static STRUCT(a_membership, IFINDEX(ifindex), ONE_OF(state, group_states),
	      ANY_OF(flags, group_flags), UNSIGNED(vid), MEMBER(addr, as_multicast_group));
#undef RECORD

#define RECORD struct br_port_msg
static STRUCT(a_port_message, FAMILY_OF(family), IFINDEX(ifindex));
#undef RECORD

static ATTRIBUTES(membership_attributes, "MDBA_MDB_EATTR_", RAW(MDBA_MDB_EATTR_UNSPEC),
		  TICKS(MDBA_MDB_EATTR_TIMER), RAW(MDBA_MDB_EATTR_SRC_LIST),
		  RAW(MDBA_MDB_EATTR_GROUP_MODE), RAW(MDBA_MDB_EATTR_SOURCE),
		  RAW(MDBA_MDB_EATTR_RTPROT), RAW(MDBA_MDB_EATTR_DST), U16(MDBA_MDB_EATTR_DST_PORT),
		  U32(MDBA_MDB_EATTR_VNI), INTERFACE(MDBA_MDB_EATTR_IFINDEX),
		  U32(MDBA_MDB_EATTR_SRC_VNI));
static ATTRIBUTES(memberships, "MDBA_MDB_ENTRY_", RAW(MDBA_MDB_ENTRY_UNSPEC),
		  ATTR(MDBA_MDB_ENTRY_INFO,
		       AS_STRUCT_AND_ATTRIBUTES(a_membership, membership_attributes)));
static ATTRIBUTES(groups, "MDBA_MDB_", RAW(MDBA_MDB_UNSPEC), NEST(MDBA_MDB_ENTRY, memberships));
static ATTRIBUTES(router_attributes, "MDBA_ROUTER_PATTR_", RAW(MDBA_ROUTER_PATTR_UNSPEC),
		  TICKS(MDBA_ROUTER_PATTR_TIMER),
		  ATTR(MDBA_ROUTER_PATTR_TYPE, AS_VALUE(as_choice, 1, .constants = &router_types)),
		  TICKS(MDBA_ROUTER_PATTR_INET_TIMER), TICKS(MDBA_ROUTER_PATTR_INET6_TIMER));
static ATTRIBUTES(routers, "MDBA_ROUTER_", RAW(MDBA_ROUTER_UNSPEC),
		  ATTR(MDBA_ROUTER_PORT, AS_STRUCT_AND_ATTRIBUTES(a_port, router_attributes)));
static ATTRIBUTES(database, "MDBA_", RAW(MDBA_UNSPEC), NEST(MDBA_MDB, groups),
		  NEST(MDBA_ROUTER, routers));

const struct payload multicast_database_body = {AS_BODY(a_port_message, &database)};
