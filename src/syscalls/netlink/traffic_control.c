/* NETLINK_ROUTE's messages about queues, classes, filters, actions and data center bridging. */
#include <linux/dcbnl.h>
#include <linux/gen_stats.h>
#include <linux/pkt_cls.h>
#include <linux/rtnetlink.h>

#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

#define RECORD struct gnet_stats_basic
static STRUCT(a_total, UNSIGNED(bytes), UNSIGNED(packets));
#undef RECORD

#define RECORD struct gnet_stats_rate_est
static STRUCT(a_rate, UNSIGNED(bps), UNSIGNED(pps));
#undef RECORD

#define RECORD struct gnet_stats_rate_est64
static STRUCT(a_wide_rate, UNSIGNED(bps), UNSIGNED(pps));
#undef RECORD

#define RECORD struct gnet_stats_queue
static STRUCT(a_queue, UNSIGNED(qlen), UNSIGNED(backlog), UNSIGNED(drops), UNSIGNED(requeues),
	      UNSIGNED(overlimits));
#undef RECORD

#define RECORD struct tc_stats
static STRUCT(old_counters, UNSIGNED(bytes), UNSIGNED(packets), UNSIGNED(drops),
	      UNSIGNED(overlimits), UNSIGNED(bps), UNSIGNED(pps), UNSIGNED(qlen),
	      UNSIGNED(backlog));
#undef RECORD

#define RECORD struct tc_estimator
static STRUCT(an_estimator, SIGNED(interval), UNSIGNED(ewma_log));
#undef RECORD

#define RECORD struct tc_sizespec
static STRUCT(a_size_rule, UNSIGNED(cell_log), UNSIGNED(size_log), SIGNED(cell_align),
	      SIGNED(overhead), UNSIGNED(linklayer), UNSIGNED(mpu), UNSIGNED(mtu), UNSIGNED(tsize));
#undef RECORD

#define RECORD struct tcmsg
static STRUCT(a_handle, FAMILY_OF(tcm_family), IFINDEX(tcm_ifindex), UNSIGNED(tcm_handle),
	      UNSIGNED(tcm_parent), UNSIGNED(tcm_info));
#undef RECORD

/* A 32-bit kernel does not pad these two structs. */
#define AS_TOTAL AS_STRUCT(a_total), .least = END_OF(struct gnet_stats_basic, packets)
#define AS_OLD_COUNTERS AS_STRUCT(old_counters), .least = END_OF(struct tc_stats, backlog)

static ATTRIBUTES(statistics, "TCA_STATS_", RAW(TCA_STATS_UNSPEC), ATTR(TCA_STATS_BASIC, AS_TOTAL),
		  ATTR(TCA_STATS_RATE_EST, AS_STRUCT(a_rate)),
		  ATTR(TCA_STATS_QUEUE, AS_STRUCT(a_queue)), RAW(TCA_STATS_APP),
		  ATTR(TCA_STATS_RATE_EST64, AS_STRUCT(a_wide_rate)), RAW(TCA_STATS_PAD),
		  ATTR(TCA_STATS_BASIC_HW, AS_TOTAL), U64(TCA_STATS_PKT64));
static ATTRIBUTES(size_table, "TCA_STAB_", RAW(TCA_STAB_UNSPEC),
		  ATTR(TCA_STAB_BASE, AS_STRUCT(a_size_rule)),
		  ATTR(TCA_STAB_DATA, AS_ARRAY(a_ushort)));
static ATTRIBUTES(queue_attributes, "TCA_", RAW(TCA_UNSPEC), TEXT(TCA_KIND), RAW(TCA_OPTIONS),
		  ATTR(TCA_STATS, AS_OLD_COUNTERS), RAW(TCA_XSTATS),
		  ATTR(TCA_RATE, AS_STRUCT(an_estimator)), U32(TCA_FCNT),
		  NEST(TCA_STATS2, statistics), NEST(TCA_STAB, size_table), RAW(TCA_PAD),
		  RAW(TCA_DUMP_INVISIBLE), U32(TCA_CHAIN), U8(TCA_HW_OFFLOAD),
		  U32(TCA_INGRESS_BLOCK), U32(TCA_EGRESS_BLOCK), U32(TCA_DUMP_FLAGS),
		  TEXT(TCA_EXT_WARN_MSG));

const struct payload traffic_control_body = {AS_BODY(a_handle, &queue_attributes)};

static CONSTANTS(action_flags, "TCA_ACT_FLAGS_", TCA_ACT_FLAGS_NO_PERCPU_STATS,
		 TCA_ACT_FLAGS_SKIP_HW, TCA_ACT_FLAGS_SKIP_SW);
static CONSTANTS(hardware_counting, "TCA_ACT_HW_STATS_", TCA_ACT_HW_STATS_IMMEDIATE,
		 TCA_ACT_HW_STATS_DELAYED);

#define RECORD struct tcamsg
static const struct object an_action = {.size = END_OF(RECORD, tca_family),
					.members = ITEMS(FAMILY_OF(tca_family))};
#undef RECORD

static ATTRIBUTES(action_attributes, "TCA_ACT_", RAW(TCA_ACT_UNSPEC), TEXT(TCA_ACT_KIND),
		  RAW(TCA_ACT_OPTIONS), U32(TCA_ACT_INDEX), NEST(TCA_ACT_STATS, statistics),
		  RAW(TCA_ACT_PAD), RAW(TCA_ACT_COOKIE),
		  ATTR(TCA_ACT_FLAGS, AS_FLAGS(4, action_flags)),
		  ATTR(TCA_ACT_HW_STATS, AS_FLAGS(4, hardware_counting)),
		  ATTR(TCA_ACT_USED_HW_STATS, AS_FLAGS(4, hardware_counting)),
		  U32(TCA_ACT_IN_HW_COUNT));

const struct payload traffic_action_body = {AS_BODY(an_action, &action_attributes)};

static CONSTANTS(bridging_commands, "DCB_CMD_", DCB_CMD_UNDEFINED, DCB_CMD_GSTATE, DCB_CMD_SSTATE,
		 DCB_CMD_PGTX_GCFG, DCB_CMD_PGTX_SCFG, DCB_CMD_PGRX_GCFG, DCB_CMD_PGRX_SCFG,
		 DCB_CMD_PFC_GCFG, DCB_CMD_PFC_SCFG, DCB_CMD_SET_ALL, DCB_CMD_GPERM_HWADDR,
		 DCB_CMD_GCAP, DCB_CMD_GNUMTCS, DCB_CMD_SNUMTCS, DCB_CMD_PFC_GSTATE,
		 DCB_CMD_PFC_SSTATE, DCB_CMD_BCN_GCFG, DCB_CMD_BCN_SCFG, DCB_CMD_GAPP, DCB_CMD_SAPP,
		 DCB_CMD_IEEE_SET, DCB_CMD_IEEE_GET, DCB_CMD_GDCBX, DCB_CMD_SDCBX, DCB_CMD_GFEATCFG,
		 DCB_CMD_SFEATCFG, DCB_CMD_CEE_GET, DCB_CMD_IEEE_DEL);

#define RECORD struct dcbmsg
static STRUCT(a_bridging_command, FAMILY_OF(dcb_family), ONE_OF(cmd, bridging_commands));
#undef RECORD

static ATTRIBUTES(bridging_attributes, "DCB_ATTR_", RAW(DCB_ATTR_UNDEFINED), RAW(DCB_ATTR_IFNAME),
		  RAW(DCB_ATTR_STATE), RAW(DCB_ATTR_PFC_STATE), RAW(DCB_ATTR_PFC_CFG),
		  RAW(DCB_ATTR_NUM_TC), RAW(DCB_ATTR_PG_CFG), RAW(DCB_ATTR_SET_ALL),
		  RAW(DCB_ATTR_PERM_HWADDR), RAW(DCB_ATTR_CAP), RAW(DCB_ATTR_NUMTCS),
		  RAW(DCB_ATTR_BCN), RAW(DCB_ATTR_APP), RAW(DCB_ATTR_IEEE), RAW(DCB_ATTR_DCBX),
		  RAW(DCB_ATTR_FEATCFG), RAW(DCB_ATTR_CEE));

const struct payload data_center_body = {AS_BODY(a_bridging_command, &bridging_attributes)};
