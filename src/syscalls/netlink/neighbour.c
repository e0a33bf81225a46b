/* NETLINK_ROUTE's messages about neighbours (ARP, NDP and bridges' entries) and their tables. */
#include <linux/neighbour.h>

#include "syscalls/netlink/rtnetlink.h"
#include "syscalls/newest.h"

static CONSTANTS(states, "NUD_", NUD_INCOMPLETE, NUD_REACHABLE, NUD_STALE, NUD_DELAY, NUD_PROBE,
		 NUD_FAILED, NUD_NOARP, NUD_PERMANENT, NUD_NONE);
static CONSTANTS(flags, "NTF_", NTF_USE, NTF_SELF, NTF_MASTER, NTF_PROXY, NTF_EXT_LEARNED,
		 NTF_OFFLOADED, NTF_STICKY, NTF_ROUTER);
static CONSTANTS(more_flags, "NTF_EXT_", NTF_EXT_MANAGED, NTF_EXT_LOCKED, NTF_EXT_EXT_VALIDATED);
static CONSTANTS(notices, "FDB_NOTIFY_", FDB_NOTIFY_BIT, FDB_NOTIFY_INACTIVE_BIT);

#define RECORD struct nda_cacheinfo
static STRUCT(a_cache, UNSIGNED(ndm_confirmed), UNSIGNED(ndm_used), UNSIGNED(ndm_updated),
	      UNSIGNED(ndm_refcnt));
#undef RECORD

#define RECORD struct ndmsg
static STRUCT(a_neighbour, FAMILY_OF(ndm_family), IFINDEX(ndm_ifindex), ANY_OF(ndm_state, states),
	      ANY_OF(ndm_flags, flags), ONE_OF(ndm_type, route_types));
#undef RECORD

static ATTRIBUTES(forwarding_attributes, "NFEA_", RAW(NFEA_UNSPEC),
		  ATTR(NFEA_ACTIVITY_NOTIFY, AS_FLAGS(1, notices)), RAW(NFEA_DONT_REFRESH));
static ATTRIBUTES(neighbour_attributes, "NDA_", RAW(NDA_UNSPEC), HOST(NDA_DST),
		  HARDWARE(NDA_LLADDR), ATTR(NDA_CACHEINFO, AS_STRUCT(a_cache)), U32(NDA_PROBES),
		  U16(NDA_VLAN), ATTR(NDA_PORT, AS_VALUE(as_swapped, 2)), U32(NDA_VNI),
		  INTERFACE(NDA_IFINDEX), INTERFACE(NDA_MASTER), U32(NDA_LINK_NETNSID),
		  U32(NDA_SRC_VNI), ATTR(NDA_PROTOCOL, AS_CHOICE(0, internet_protocols)),
		  U32(NDA_NH_ID), NEST(NDA_FDB_EXT_ATTRS, forwarding_attributes),
		  ATTR(NDA_FLAGS_EXT, AS_FLAGS(4, more_flags)),
		  ATTR(NDA_NDM_STATE_MASK, AS_FLAGS(2, states)),
		  ATTR(NDA_NDM_FLAGS_MASK, AS_FLAGS(1, flags)));

const struct payload neighbour_body = {AS_BODY(a_neighbour, &neighbour_attributes)};

#define RECORD struct ndt_config
static STRUCT(a_layout, UNSIGNED(ndtc_key_len), UNSIGNED(ndtc_entry_size), UNSIGNED(ndtc_entries),
	      UNSIGNED(ndtc_last_flush), UNSIGNED(ndtc_last_rand), UNSIGNED(ndtc_hash_rnd),
	      MEMBER(ndtc_hash_mask, as_padded_hex), UNSIGNED(ndtc_hash_chain_gc),
	      UNSIGNED(ndtc_proxy_qlen));
#undef RECORD

#define RECORD struct ndt_stats
static STRUCT(counters, UNSIGNED(ndts_allocs), UNSIGNED(ndts_destroys), UNSIGNED(ndts_hash_grows),
	      UNSIGNED(ndts_res_failed), UNSIGNED(ndts_lookups), UNSIGNED(ndts_hits),
	      UNSIGNED(ndts_rcv_probes_mcast), UNSIGNED(ndts_rcv_probes_ucast),
	      UNSIGNED(ndts_periodic_gc_runs), UNSIGNED(ndts_forced_gc_runs),
	      UNSIGNED(ndts_table_fulls));
#undef RECORD

#define RECORD struct ndtmsg
static const struct object a_table = {.size = END_OF(RECORD, ndtm_family),
				      .members = ITEMS(FAMILY_OF(ndtm_family))};
#undef RECORD

static ATTRIBUTES(parameters, "NDTPA_", RAW(NDTPA_UNSPEC), INTERFACE(NDTPA_IFINDEX), RAW(NDTPA_PAD),
		  U32(NDTPA_REFCNT), U32(NDTPA_QUEUE_LEN), U32(NDTPA_APP_PROBES),
		  U32(NDTPA_UCAST_PROBES), U32(NDTPA_MCAST_PROBES), U32(NDTPA_PROXY_QLEN),
		  U32(NDTPA_QUEUE_LENBYTES), U32(NDTPA_MCAST_REPROBES), U64(NDTPA_REACHABLE_TIME),
		  U64(NDTPA_BASE_REACHABLE_TIME), U64(NDTPA_RETRANS_TIME), U64(NDTPA_GC_STALETIME),
		  U64(NDTPA_DELAY_PROBE_TIME), U64(NDTPA_ANYCAST_DELAY), U64(NDTPA_PROXY_DELAY),
		  U64(NDTPA_LOCKTIME), U64(NDTPA_INTERVAL_PROBE_TIME_MS));
static ATTRIBUTES(table_attributes, "NDTA_", RAW(NDTA_UNSPEC), TEXT(NDTA_NAME), U32(NDTA_THRESH1),
		  U32(NDTA_THRESH2), U32(NDTA_THRESH3), ATTR(NDTA_CONFIG, AS_STRUCT(a_layout)),
		  NEST(NDTA_PARMS, parameters),
		  ATTR(NDTA_STATS, AS_STRUCT(counters),
		       .least = END_OF(struct ndt_stats, ndts_forced_gc_runs)),
		  U64(NDTA_GC_INTERVAL), RAW(NDTA_PAD));

const struct payload neighbour_table_body = {AS_BODY(a_table, &table_attributes)};
