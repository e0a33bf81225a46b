/* The attributes of an interface that describe its SR-IOV functions and its virtual ports. */
#include <linux/if_link.h>

#include "syscalls/netlink/rtnetlink.h"

static CONSTANTS(link_states, "IFLA_VF_LINK_STATE_", IFLA_VF_LINK_STATE_AUTO,
		 IFLA_VF_LINK_STATE_ENABLE, IFLA_VF_LINK_STATE_DISABLE);

#define RECORD struct ifla_vf_mac
static STRUCT(an_address_setting, UNSIGNED(vf), MEMBER(mac, as_hardware_address));
#undef RECORD

#define RECORD struct ifla_vf_broadcast
static STRUCT(a_broadcast, MEMBER(broadcast, as_hardware_address));
#undef RECORD

#define RECORD struct ifla_vf_vlan
static STRUCT(a_vlan, UNSIGNED(vf), UNSIGNED(vlan), UNSIGNED(qos));
#undef RECORD

#define RECORD struct ifla_vf_vlan_info
static STRUCT(a_listed_vlan, UNSIGNED(vf), UNSIGNED(vlan), UNSIGNED(qos),
	      MEMBER(vlan_proto, as_frame_type, .constants = &frame_types));
#undef RECORD

#define RECORD struct ifla_vf_tx_rate
static STRUCT(a_rate, UNSIGNED(vf), UNSIGNED(rate));
#undef RECORD

#define RECORD struct ifla_vf_rate
static STRUCT(a_rate_range, UNSIGNED(vf), UNSIGNED(min_tx_rate), UNSIGNED(max_tx_rate));
#undef RECORD

#define RECORD struct ifla_vf_spoofchk
static STRUCT(a_setting, UNSIGNED(vf), UNSIGNED(setting));
#undef RECORD

#define RECORD struct ifla_vf_link_state
static STRUCT(a_link_state, UNSIGNED(vf), ONE_OF(link_state, link_states));
#undef RECORD

#define RECORD struct ifla_vf_guid
static STRUCT(a_guid, UNSIGNED(vf), HEXED(guid));
#undef RECORD

/* As a 32-bit kernel lays it out. */
struct __attribute__((packed)) packed_guid {
	__u32 vf;
	__u64 guid;
};

#define RECORD struct packed_guid
static STRUCT(a_packed_guid, UNSIGNED(vf), HEXED(guid));
#undef RECORD

PAYLOAD(print_guid)
{
	struct payload guid = {.item.object = where.size == a_guid.size ? &a_guid : &a_packed_guid};

	return where.size == guid.item.object->size && payload_struct(view, &guid, where);
}

#define RECORD struct ifla_port_vsi
static STRUCT(a_station, UNSIGNED(vsi_mgr_id), MEMBER(vsi_type_id, as_hex_bytes),
	      UNSIGNED(vsi_type_version), MEMBER(pad, as_hex_bytes, OPTIONAL));
#undef RECORD

static ATTRIBUTES(counters, "IFLA_VF_STATS_", RAW(IFLA_VF_STATS_PAD), U64(IFLA_VF_STATS_RX_PACKETS),
		  U64(IFLA_VF_STATS_TX_PACKETS), U64(IFLA_VF_STATS_RX_BYTES),
		  U64(IFLA_VF_STATS_TX_BYTES), U64(IFLA_VF_STATS_BROADCAST),
		  U64(IFLA_VF_STATS_MULTICAST), U64(IFLA_VF_STATS_RX_DROPPED),
		  U64(IFLA_VF_STATS_TX_DROPPED));
static ATTRIBUTES(vlan_list, "IFLA_VF_VLAN_INFO_", RAW(IFLA_VF_VLAN_INFO_UNSPEC),
		  ATTR(IFLA_VF_VLAN_INFO, AS_STRUCT(a_listed_vlan)));
static ATTRIBUTES(function_attributes, "IFLA_VF_", RAW(IFLA_VF_UNSPEC),
		  ATTR(IFLA_VF_MAC, AS_STRUCT(an_address_setting)),
		  ATTR(IFLA_VF_VLAN, AS_STRUCT(a_vlan)), ATTR(IFLA_VF_TX_RATE, AS_STRUCT(a_rate)),
		  ATTR(IFLA_VF_SPOOFCHK, AS_STRUCT(a_setting)),
		  ATTR(IFLA_VF_LINK_STATE, AS_STRUCT(a_link_state)),
		  ATTR(IFLA_VF_RATE, AS_STRUCT(a_rate_range)),
		  ATTR(IFLA_VF_RSS_QUERY_EN, AS_STRUCT(a_setting)), NEST(IFLA_VF_STATS, counters),
		  ATTR(IFLA_VF_TRUST, AS_STRUCT(a_setting)),
		  ATTR(IFLA_VF_IB_NODE_GUID, .print = print_guid),
		  ATTR(IFLA_VF_IB_PORT_GUID, .print = print_guid),
		  NEST(IFLA_VF_VLAN_LIST, vlan_list),
		  ATTR(IFLA_VF_BROADCAST, AS_STRUCT(a_broadcast)));

ATTRIBUTES(virtual_function_list, "IFLA_VF_INFO_", RAW(IFLA_VF_INFO_UNSPEC),
	   NEST(IFLA_VF_INFO, function_attributes));
ATTRIBUTES(virtual_port_attributes, "IFLA_VF_PORT_", RAW(IFLA_PORT_UNSPEC), U32(IFLA_PORT_VF),
	   TEXT(IFLA_PORT_PROFILE), ATTR(IFLA_PORT_VSI_TYPE, AS_STRUCT(a_station)),
	   RAW(IFLA_PORT_INSTANCE_UUID), RAW(IFLA_PORT_HOST_UUID), U8(IFLA_PORT_REQUEST),
	   U16(IFLA_PORT_RESPONSE));
ATTRIBUTES(virtual_port_list, "IFLA_VF_PORT_", RAW(IFLA_VF_PORT_UNSPEC),
	   NEST(IFLA_VF_PORT, virtual_port_attributes));
