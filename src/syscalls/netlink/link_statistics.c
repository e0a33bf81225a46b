/* NETLINK_ROUTE's counters of an interface. */
#include <arpa/inet.h>
#include <linux/if_bonding.h>
#include <linux/if_link.h>
#include <linux/mpls.h>

#include "syscalls/netlink/rtnetlink.h"

#define BASIC_COUNTERS \
	UNSIGNED(rx_packets), UNSIGNED(tx_packets), UNSIGNED(rx_bytes), UNSIGNED(tx_bytes), \
		UNSIGNED(rx_errors), UNSIGNED(tx_errors), UNSIGNED(rx_dropped), \
		UNSIGNED(tx_dropped)
#define LINK_COUNTERS \
	BASIC_COUNTERS, UNSIGNED(multicast), UNSIGNED(collisions), UNSIGNED(rx_length_errors), \
		UNSIGNED(rx_over_errors), UNSIGNED(rx_crc_errors), UNSIGNED(rx_frame_errors), \
		UNSIGNED(rx_fifo_errors), UNSIGNED(rx_missed_errors), UNSIGNED(tx_aborted_errors), \
		UNSIGNED(tx_carrier_errors), UNSIGNED(tx_fifo_errors), \
		UNSIGNED(tx_heartbeat_errors), UNSIGNED(tx_window_errors), \
		UNSIGNED(rx_compressed), UNSIGNED(tx_compressed), UNSIGNED(rx_nohandler)

#define RECORD struct rtnl_link_stats
static STRUCT(narrow_counters, LINK_COUNTERS);
static const struct payload narrow = {AS_STRUCT(narrow_counters),
				      .least = END_OF(RECORD, tx_compressed)};
#undef RECORD

#define RECORD struct rtnl_link_stats64
static STRUCT(wide_counters, LINK_COUNTERS, UNSIGNED(rx_otherhost_dropped));
static const struct payload wide = {AS_STRUCT(wide_counters),
				    .least = END_OF(RECORD, tx_compressed)};
#undef RECORD

bool payload_link_counters(struct view *view, const struct payload *payload, struct region where)
{
	(void)payload;
	return payload_struct(view, &narrow, where);
}

bool payload_link_counters64(struct view *view, const struct payload *payload, struct region where)
{
	(void)payload;
	return payload_struct(view, &wide, where);
}

#define RECORD struct mpls_link_stats
static STRUCT(mpls_counters, BASIC_COUNTERS, UNSIGNED(rx_noroute));
#undef RECORD

static ATTRIBUTES(aggregation_counters, "BOND_XSTATS_", RAW(BOND_3AD_STAT_PAD),
		  U64(BOND_3AD_STAT_LACPDU_RX), U64(BOND_3AD_STAT_LACPDU_TX),
		  U64(BOND_3AD_STAT_LACPDU_UNKNOWN_RX), U64(BOND_3AD_STAT_LACPDU_ILLEGAL_RX),
		  U64(BOND_3AD_STAT_MARKER_RX), U64(BOND_3AD_STAT_MARKER_TX),
		  U64(BOND_3AD_STAT_MARKER_RESP_RX), U64(BOND_3AD_STAT_MARKER_RESP_TX),
		  U64(BOND_3AD_STAT_MARKER_UNKNOWN_RX));
static ATTRIBUTES(bond_statistics, "BOND_XSTATS_", RAW(BOND_XSTATS_UNSPEC),
		  NEST(BOND_XSTATS_3AD, aggregation_counters));
static ATTRIBUTES(kind_statistics, "LINK_XSTATS_TYPE_", RAW(LINK_XSTATS_TYPE_UNSPEC),
		  NEST(LINK_XSTATS_TYPE_BRIDGE, bridge_statistics),
		  NEST(LINK_XSTATS_TYPE_BOND, bond_statistics));
static ATTRIBUTES(offload_statistics, "IFLA_OFFLOAD_XSTATS_", RAW(IFLA_OFFLOAD_XSTATS_UNSPEC),
		  ATTR(IFLA_OFFLOAD_XSTATS_CPU_HIT, .print = payload_link_counters64));
static ATTRIBUTES(mpls_statistics, "MPLS_STATS_", RAW(MPLS_STATS_UNSPEC),
		  ATTR(MPLS_STATS_LINK, AS_STRUCT_AND_REST(mpls_counters)));
static const struct attribute_table family_statistics = {
	ATTRIBUTE_LIST(NEST(AF_MPLS, mpls_statistics)), .names = &address_families};
static ATTRIBUTES(statistics, "IFLA_STATS_", RAW(IFLA_STATS_UNSPEC),
		  ATTR(IFLA_STATS_LINK_64, .print = payload_link_counters64),
		  NEST(IFLA_STATS_LINK_XSTATS, kind_statistics),
		  NEST(IFLA_STATS_LINK_XSTATS_SLAVE, kind_statistics),
		  NEST(IFLA_STATS_LINK_OFFLOAD_XSTATS, offload_statistics),
		  NEST(IFLA_STATS_AF_SPEC, family_statistics));

static CONSTANTS(wanted, "1<<IFLA_STATS_", IFLA_STATS_UNSPEC, IFLA_STATS_LINK_64,
		 IFLA_STATS_LINK_XSTATS, IFLA_STATS_LINK_XSTATS_SLAVE,
		 IFLA_STATS_LINK_OFFLOAD_XSTATS, IFLA_STATS_AF_SPEC);

#define RECORD struct if_stats_msg
static STRUCT(a_request, FAMILY_OF(family), HEXED(pad1, OPTIONAL), HEXED(pad2, OPTIONAL),
	      IFINDEX(ifindex), MEMBER(filter_mask, as_bit_numbers, .constants = &wanted));
#undef RECORD

const struct payload link_statistics_body = {AS_BODY(a_request, &statistics)};
