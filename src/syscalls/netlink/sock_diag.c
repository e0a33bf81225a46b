/* NETLINK_SOCK_DIAG: the sockets that exist, as ss lists them. */
#include <arpa/inet.h>
#include <linux/filter.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <linux/netlink_diag.h>
#include <linux/packet_diag.h>
#include <linux/smc_diag.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "syscalls/classic_bpf.h"
#include "syscalls/netlink/inet_diag.h"
#include "syscalls/netlink/protocol.h"

#define COOKIE(field) ELEMENTS(field, a_uint)

/* Unix sockets */

static CONSTANTS(unix_wishes, "UDIAG_SHOW_", UDIAG_SHOW_NAME, UDIAG_SHOW_VFS, UDIAG_SHOW_PEER,
		 UDIAG_SHOW_ICONS, UDIAG_SHOW_RQLEN, UDIAG_SHOW_MEMINFO, UDIAG_SHOW_UID);

#define RECORD struct unix_diag_vfs
static STRUCT(a_socket_file, MEMBER(udiag_vfs_dev, as_device), UNSIGNED(udiag_vfs_ino));
#undef RECORD

#define RECORD struct unix_diag_rqlen
static STRUCT(a_backlog, UNSIGNED(udiag_rqueue), UNSIGNED(udiag_wqueue));
#undef RECORD

#define RECORD struct unix_diag_req
static STRUCT(a_unix_request, FAMILY_OF(sdiag_family), UNSIGNED(sdiag_protocol),
	      STATES(udiag_states), UNSIGNED(udiag_ino), ANY_OF(udiag_show, unix_wishes),
	      COOKIE(udiag_cookie));
#undef RECORD

#define RECORD struct unix_diag_msg
static STRUCT(a_unix_socket, FAMILY_OF(udiag_family), ONE_OF(udiag_type, socket_types),
	      ONE_OF(udiag_state, tcp_states), UNSIGNED(udiag_ino), COOKIE(udiag_cookie));
#undef RECORD

static ATTRIBUTES(unix_attributes, "UNIX_DIAG_", TEXT(UNIX_DIAG_NAME),
		  ATTR(UNIX_DIAG_VFS, AS_STRUCT(a_socket_file)), U32(UNIX_DIAG_PEER),
		  ATTR(UNIX_DIAG_ICONS, AS_ARRAY(a_uint)),
		  ATTR(UNIX_DIAG_RQLEN, AS_STRUCT(a_backlog)),
		  ATTR(UNIX_DIAG_MEMINFO, AS_MEMORY_COUNTERS), U8(UNIX_DIAG_SHUTDOWN),
		  ATTR(UNIX_DIAG_UID, AS_VALUE(as_id, 4)));

/* Netlink sockets */

static CONSTANTS(netlink_wishes, "NDIAG_SHOW_", NDIAG_SHOW_MEMINFO, NDIAG_SHOW_GROUPS,
		 NDIAG_SHOW_RING_CFG, NDIAG_SHOW_FLAGS);
static CONSTANTS(netlink_flags, "NDIAG_FLAG_", NDIAG_FLAG_CB_RUNNING, NDIAG_FLAG_PKTINFO,
		 NDIAG_FLAG_BROADCAST_ERROR, NDIAG_FLAG_NO_ENOBUFS, NDIAG_FLAG_LISTEN_ALL_NSID,
		 NDIAG_FLAG_CAP_ACK);
static CONSTANTS(netlink_states, "NETLINK_", NETLINK_UNCONNECTED, NETLINK_CONNECTED, TCP_CLOSE);

SHOW(show_wanted_protocol)
{
	if (value == NDIAG_PROTO_ALL)
		print_named(view, "NDIAG_PROTO_ALL", NULL, value);
	else
		print_choice(view, &netlink_protocols, value);
}

static TEXT_TYPE(as_wanted_protocol, show_wanted_protocol);

static SCALAR(a_narrow_mask, 4, as_padded_hex);
static SCALAR(a_wide_mask, 8, as_padded_hex);

PAYLOAD(print_groups)
{
	struct payload words = {.item.object =
					view_word(view) == 4 ? &a_narrow_mask : &a_wide_mask};

	return payload_array(view, &words, where);
}

#define RECORD struct netlink_diag_ring
static STRUCT(a_netlink_ring, UNSIGNED(ndr_block_size), UNSIGNED(ndr_block_nr),
	      UNSIGNED(ndr_frame_size), UNSIGNED(ndr_frame_nr));
#undef RECORD

#define RECORD struct netlink_diag_req
static STRUCT(a_netlink_request, FAMILY_OF(sdiag_family),
	      MEMBER(sdiag_protocol, as_wanted_protocol), UNSIGNED(ndiag_ino),
	      ANY_OF(ndiag_show, netlink_wishes), COOKIE(ndiag_cookie));
#undef RECORD

#define RECORD struct netlink_diag_msg
static STRUCT(a_netlink_socket, FAMILY_OF(ndiag_family), ONE_OF(ndiag_type, socket_types),
	      ONE_OF(ndiag_protocol, netlink_protocols), ONE_OF(ndiag_state, netlink_states),
	      UNSIGNED(ndiag_portid), UNSIGNED(ndiag_dst_portid), UNSIGNED(ndiag_dst_group),
	      UNSIGNED(ndiag_ino), COOKIE(ndiag_cookie));
#undef RECORD

static ATTRIBUTES(netlink_attributes, "NETLINK_DIAG_",
		  ATTR(NETLINK_DIAG_MEMINFO, AS_MEMORY_COUNTERS),
		  ATTR(NETLINK_DIAG_GROUPS, .print = print_groups),
		  ATTR(NETLINK_DIAG_RX_RING, AS_STRUCT(a_netlink_ring)),
		  ATTR(NETLINK_DIAG_TX_RING, AS_STRUCT(a_netlink_ring)),
		  ATTR(NETLINK_DIAG_FLAGS, AS_VALUE(as_flags, 4, .constants = &netlink_flags)));

/* Packet sockets */

static CONSTANTS(packet_wishes, "PACKET_SHOW_", PACKET_SHOW_INFO, PACKET_SHOW_MCLIST,
		 PACKET_SHOW_RING_CFG, PACKET_SHOW_FANOUT, PACKET_SHOW_MEMINFO, PACKET_SHOW_FILTER);
static CONSTANTS(packet_flags, "PDI_", PDI_RUNNING, PDI_AUXDATA, PDI_ORIGDEV, PDI_VNETHDR,
		 PDI_LOSS);
static CONSTANTS(packet_versions, "TPACKET_", TPACKET_V1, TPACKET_V2, TPACKET_V3);

SHOW(show_group_address)
{
	struct packet_diag_mclist group;

	memcpy(&group, view->record, sizeof(group));
	print_hex_bytes(view, group.pdmc_addr, MIN(group.pdmc_alen, sizeof(group.pdmc_addr)));
}

static TEXT_TYPE(as_group_address, show_group_address);

PAYLOAD(print_filter)
{
	if (where.size < sizeof(struct sock_filter))
		return false;
	print_socket_instructions(view, where.address, where.size / sizeof(struct sock_filter));
	return true;
}

#define RECORD struct packet_diag_info
static STRUCT(a_packet_setup, IFINDEX(pdi_index), ONE_OF(pdi_version, packet_versions),
	      UNSIGNED(pdi_reserve), UNSIGNED(pdi_copy_thresh), UNSIGNED(pdi_tstamp),
	      ANY_OF(pdi_flags, packet_flags));
#undef RECORD

#define RECORD struct packet_diag_mclist
static STRUCT(a_group, IFINDEX(pdmc_index), UNSIGNED(pdmc_count), UNSIGNED(pdmc_type),
	      UNSIGNED(pdmc_alen), MEMBER(pdmc_addr, as_group_address));
#undef RECORD

#define RECORD struct packet_diag_ring
static STRUCT(a_packet_ring, UNSIGNED(pdr_block_size), UNSIGNED(pdr_block_nr),
	      UNSIGNED(pdr_frame_size), UNSIGNED(pdr_frame_nr), UNSIGNED(pdr_retire_tmo),
	      UNSIGNED(pdr_sizeof_priv), UNSIGNED(pdr_features));
#undef RECORD

#define RECORD struct packet_diag_req
static STRUCT(a_packet_request, FAMILY_OF(sdiag_family), HEXED(sdiag_protocol), UNSIGNED(pdiag_ino),
	      ANY_OF(pdiag_show, packet_wishes), COOKIE(pdiag_cookie));
#undef RECORD

#define RECORD struct packet_diag_msg
static STRUCT(a_packet_socket, FAMILY_OF(pdiag_family), ONE_OF(pdiag_type, socket_types),
	      ONE_OF(pdiag_num, frame_types), UNSIGNED(pdiag_ino), COOKIE(pdiag_cookie));
#undef RECORD

static ATTRIBUTES(packet_attributes, "PACKET_DIAG_",
		  ATTR(PACKET_DIAG_INFO, AS_STRUCT(a_packet_setup)),
		  ATTR(PACKET_DIAG_MCLIST, AS_ARRAY(a_group)),
		  ATTR(PACKET_DIAG_RX_RING, AS_STRUCT(a_packet_ring)),
		  ATTR(PACKET_DIAG_TX_RING, AS_STRUCT(a_packet_ring)), U32(PACKET_DIAG_FANOUT),
		  ATTR(PACKET_DIAG_UID, AS_VALUE(as_id, 4)),
		  ATTR(PACKET_DIAG_MEMINFO, AS_MEMORY_COUNTERS),
		  ATTR(PACKET_DIAG_FILTER, .print = print_filter));

/* SMC sockets */

/* The kernel sends these, but keeps their names to itself. */
enum {
	SMC_ACTIVE = 1,
	SMC_INIT = 2,
	SMC_CLOSED = 7,
	SMC_LISTEN = 10,
	SMC_PEERCLOSEWAIT1 = 20,
	SMC_PEERCLOSEWAIT2,
	SMC_APPCLOSEWAIT1,
	SMC_APPCLOSEWAIT2,
	SMC_APPFINCLOSEWAIT,
	SMC_PEERFINCLOSEWAIT,
	SMC_PEERABORTWAIT,
	SMC_PROCESSABORT,
	SMC_CLNT = 0,
	SMC_SERV = 1,
};

static CONSTANTS(smc_states, "SMC_", SMC_ACTIVE, SMC_INIT, SMC_CLOSED, SMC_LISTEN,
		 SMC_PEERCLOSEWAIT1, SMC_PEERCLOSEWAIT2, SMC_APPCLOSEWAIT1, SMC_APPCLOSEWAIT2,
		 SMC_APPFINCLOSEWAIT, SMC_PEERFINCLOSEWAIT, SMC_PEERABORTWAIT, SMC_PROCESSABORT);
static CONSTANTS(smc_roles, "SMC_", SMC_CLNT, SMC_SERV);
static CONSTANTS(smc_modes, "SMC_DIAG_MODE_", SMC_DIAG_MODE_SMCR, SMC_DIAG_MODE_FALLBACK_TCP,
		 SMC_DIAG_MODE_SMCD);
static CONSTANTS_OR(smc_extensions, "1<<SMC_DIAG_?\?\?-1", SMC_DIAG_CONNINFO, SMC_DIAG_LGRINFO);
static const struct constants smc_refusals = {.unknown = "SMC_CLC_DECL_???"};

#define RECORD struct smc_diag_cursor
static STRUCT(a_cursor, UNSIGNED(reserved), UNSIGNED(wrap), UNSIGNED(count));
#undef RECORD

#define RECORD struct smc_diag_conninfo
static STRUCT(a_connection, UNSIGNED(token), UNSIGNED(sndbuf_size), UNSIGNED(rmbe_size),
	      UNSIGNED(peer_rmbe_size), NESTED(rx_prod, a_cursor), NESTED(rx_cons, a_cursor),
	      NESTED(tx_prod, a_cursor), NESTED(tx_cons, a_cursor),
	      MEMBER(rx_prod_flags, as_padded_hex), MEMBER(rx_conn_state_flags, as_padded_hex),
	      MEMBER(tx_prod_flags, as_padded_hex), MEMBER(tx_conn_state_flags, as_padded_hex),
	      NESTED(tx_prep, a_cursor), NESTED(tx_sent, a_cursor), NESTED(tx_fin, a_cursor));
#undef RECORD

#define RECORD struct smc_diag_linkinfo
static STRUCT(a_link, UNSIGNED(link_id), MEMBER(ibname, as_terminated_chars), UNSIGNED(ibport),
	      MEMBER(gid, as_terminated_chars), MEMBER(peer_gid, as_terminated_chars));
#undef RECORD

#define RECORD struct smc_diag_lgrinfo
static STRUCT(a_link_group, ELEMENTS(lnk, a_link), ONE_OF(role, smc_roles));
#undef RECORD

#define RECORD struct smcd_diag_dmbinfo
static STRUCT(a_shared_buffer, UNSIGNED(linkid), HEXED(peer_gid), HEXED(my_gid), HEXED(token),
	      HEXED(peer_token));
#undef RECORD

#define RECORD struct smc_diag_fallback
static STRUCT(a_fallback, ONE_OF(reason, smc_refusals), ONE_OF(peer_diagnosis, smc_refusals));
#undef RECORD

#define RECORD struct smc_diag_req
static STRUCT(an_smc_request, FAMILY_OF(diag_family),
	      MEMBER(diag_ext, as_extensions, .constants = &smc_extensions),
	      MEMBER(id, as_socket_id));
#undef RECORD

#define RECORD struct smc_diag_msg
static STRUCT(an_smc_socket, FAMILY_OF(diag_family), ONE_OF(diag_state, smc_states),
	      ONE_OF(diag_fallback, smc_modes), UNSIGNED(diag_shutdown), MEMBER(id, as_socket_id),
	      UNSIGNED(diag_uid), UNSIGNED(diag_inode));
#undef RECORD

static ATTRIBUTES(smc_attributes, "SMC_DIAG_", RAW(SMC_DIAG_NONE),
		  ATTR(SMC_DIAG_CONNINFO, AS_STRUCT(a_connection)),
		  ATTR(SMC_DIAG_LGRINFO, AS_STRUCT(a_link_group)),
		  ATTR(SMC_DIAG_SHUTDOWN, AS_FLAGS(1, shutdown_flags)),
		  ATTR(SMC_DIAG_DMBINFO, AS_STRUCT(a_shared_buffer)),
		  ATTR(SMC_DIAG_FALLBACK, AS_STRUCT(a_fallback)));

/* The protocol */

static CONSTANTS(types, "SOCK_DIAG_", TCPDIAG_GETSOCK, DCCPDIAG_GETSOCK, SOCK_DIAG_BY_FAMILY,
		 SOCK_DESTROY);

static const struct {
	uint8_t family;
	struct payload request, answer;
} families[] = {
	{AF_UNIX, {AS_BODY(a_unix_request, NULL)}, {AS_BODY(a_unix_socket, &unix_attributes)}},
	{AF_NETLINK,
	 {AS_BODY(a_netlink_request, NULL)},
	 {AS_BODY(a_netlink_socket, &netlink_attributes)}},
	{AF_PACKET,
	 {AS_BODY(a_packet_request, NULL)},
	 {AS_BODY(a_packet_socket, &packet_attributes)}},
	{AF_SMC, {AS_BODY(an_smc_request, NULL)}, {AS_BODY(an_smc_socket, &smc_attributes)}},
};

static const struct payload *body(struct message_start start)
{
	bool old = start.type == TCPDIAG_GETSOCK || start.type == DCCPDIAG_GETSOCK;
	bool request = start.flags & NLM_F_REQUEST;

	if (start.size == sizeof(start.family))
		return &unknown_body;
	if (start.family == AF_INET || start.family == AF_INET6)
		return !request ? &inet_answer : old ? &inet_old_request : &inet_request;
	for (size_t i = 0; i < COUNT_OF(families); i++)
		if (families[i].family == start.family)
			return request ? &families[i].request : &families[i].answer;
	return &unknown_body;
}

static enum netlink_verb verb(uint16_t type)
{
	(void)type;
	return VERB_GET;
}

const struct netlink_protocol sock_diag_protocol = {.types = &types, .verb = verb, .body = body};
