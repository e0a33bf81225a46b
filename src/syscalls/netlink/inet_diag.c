#include "syscalls/netlink/inet_diag.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/mptcp.h>
#include <linux/sock_diag.h>
#include <linux/tls.h>
#include <netinet/tcp.h>
#include <sys/param.h>

#include "syscalls/net/sockaddr.h"
#include "syscalls/newest.h"

/* The kernel sends these, but keeps their names to itself. */
enum {
	TCP_NEW_SYN_RECV = TCP_CLOSING + 1,
	RCV_SHUTDOWN = 1,
	SEND_SHUTDOWN = 2,
};

#define TCP_STATES \
	TCP_ESTABLISHED, TCP_SYN_SENT, TCP_SYN_RECV, TCP_FIN_WAIT1, TCP_FIN_WAIT2, TCP_TIME_WAIT, \
		TCP_CLOSE, TCP_CLOSE_WAIT, TCP_LAST_ACK, TCP_LISTEN, TCP_CLOSING, TCP_NEW_SYN_RECV
/* One more step, so that the list is expanded before its names are taken. */
#define LISTED_CONSTANTS(...) CONSTANTS(__VA_ARGS__)

LISTED_CONSTANTS(tcp_states, "TCP_", TCP_STATES);
LISTED_CONSTANTS(tcp_state_bits, "1<<TCP_", TCP_STATES);
CONSTANTS(memory_counters, "SK_MEMINFO_", SK_MEMINFO_RMEM_ALLOC, SK_MEMINFO_RCVBUF,
	  SK_MEMINFO_WMEM_ALLOC, SK_MEMINFO_SNDBUF, SK_MEMINFO_FWD_ALLOC, SK_MEMINFO_WMEM_QUEUED,
	  SK_MEMINFO_OPTMEM, SK_MEMINFO_BACKLOG, SK_MEMINFO_DROPS);
CONSTANTS_OR(shutdown_flags, "???_SHUTDOWN", RCV_SHUTDOWN, SEND_SHUTDOWN);
static CONSTANTS(extensions, "1<<INET_DIAG_", INET_DIAG_MEMINFO, INET_DIAG_INFO,
		 INET_DIAG_VEGASINFO, INET_DIAG_CONG, INET_DIAG_TOS, INET_DIAG_TCLASS,
		 INET_DIAG_SKMEMINFO, INET_DIAG_SHUTDOWN);

/* A member that has room for a host of either family. */
static void print_end(struct view *view, const char *name, int family, const void *host)
{
	text_printf(view->out, ", %s=", name);
	print_host(view, name, family, host, sizeof(struct in6_addr));
}

SHOW(show_socket_id)
{
	int family = view->record[0];
	struct inet_diag_sockid id;

	memcpy(&id, view->member, sizeof(id));
	/* An SMC socket stands on a TCP one. */
	family = family == AF_SMC ? AF_INET : family;
	put(view, "{idiag_sport=");
	print_big_endian(view, id.idiag_sport, sizeof(in_port_t));
	put(view, ", idiag_dport=");
	print_big_endian(view, id.idiag_dport, sizeof(in_port_t));
	print_end(view, "idiag_src", family, id.idiag_src);
	print_end(view, "idiag_dst", family, id.idiag_dst);
	put(view, ", idiag_if=");
	print_ifindex(view, id.idiag_if);
	print_uint(view, ", idiag_cookie=[", id.idiag_cookie[0]);
	print_uint(view, ", ", id.idiag_cookie[1]);
	put(view, "]}");
}

SHOW(show_extensions)
{
	print_bit_numbers(view, item->constants, value, 1);
}

TEXT_TYPE(as_socket_id, show_socket_id);
TEXT_TYPE(as_extensions, show_extensions);

/* Requests, which may carry a program that picks the sockets */

static CONSTANTS(operations, "INET_DIAG_BC_", INET_DIAG_BC_NOP, INET_DIAG_BC_JMP, INET_DIAG_BC_S_GE,
		 INET_DIAG_BC_S_LE, INET_DIAG_BC_D_GE, INET_DIAG_BC_D_LE, INET_DIAG_BC_AUTO,
		 INET_DIAG_BC_S_COND, INET_DIAG_BC_D_COND, INET_DIAG_BC_DEV_COND,
		 INET_DIAG_BC_MARK_COND, INET_DIAG_BC_S_EQ, INET_DIAG_BC_D_EQ,
		 INET_DIAG_BC_CGROUP_COND);

#define RECORD struct inet_diag_bc_op
static STRUCT(an_operation, ONE_OF(code, operations), UNSIGNED(yes), UNSIGNED(no));
#undef RECORD

#define RECORD struct inet_diag_markcond
static STRUCT(a_mark_test, UNSIGNED(mark), UNSIGNED(mask));
#undef RECORD

PAYLOAD(print_host_test)
{
	struct inet_diag_hostcond test;

	if (where.size < sizeof(test))
		return false;
	if (!view_read(view, where.address, &test, sizeof(test)))
		return true;
	put(view, "{family=");
	print_choice(view, &address_families, test.family);
	print_uint(view, ", prefix_len=", test.prefix_len);
	print_uint(view, ", port=", (uint32_t)test.port);
	if (where.size > sizeof(test))
		print_trailing_host(view, "addr", test.family, region_after(where, sizeof(test)));
	put(view, "}");
	return true;
}

PAYLOAD(print_program)
{
	static const struct payload operands[] = {
		[INET_DIAG_BC_S_GE... INET_DIAG_BC_D_LE] = {AS_STRUCT(an_operation)},
		[INET_DIAG_BC_S_COND... INET_DIAG_BC_D_COND] = {.print = print_host_test},
		[INET_DIAG_BC_DEV_COND] = {AS_VALUE(as_ifindex, 4)},
		[INET_DIAG_BC_MARK_COND] = {AS_STRUCT(a_mark_test)},
	};
	struct inet_diag_bc_op first;

	if (where.size < sizeof(first))
		return false;
	if (!view_read(view, where.address, &first, sizeof(first)))
		return true;
	print_object(view, &an_operation, &first);
	if (where.size > sizeof(first)) {
		put(view, ", ");
		print_payload(view, first.code < COUNT_OF(operands) ? &operands[first.code] : NULL,
			      region_after(where, sizeof(first)));
	}
	return true;
}

static ATTRIBUTES(request_attributes, "INET_DIAG_REQ_", RAW(INET_DIAG_REQ_NONE),
		  ATTR(INET_DIAG_REQ_BYTECODE, .print = print_program),
		  RAW(INET_DIAG_REQ_SK_BPF_STORAGES),
		  ATTR(INET_DIAG_REQ_PROTOCOL, AS_CHOICE(0, internet_protocols)));

#define RECORD struct inet_diag_req_v2
static STRUCT(a_request, FAMILY_OF(sdiag_family), ONE_OF(sdiag_protocol, internet_protocols),
	      MEMBER(idiag_ext, as_extensions, .constants = &extensions), STATES(idiag_states),
	      MEMBER(id, as_socket_id));
#undef RECORD

#define RECORD struct inet_diag_req
static STRUCT(an_old_request, FAMILY_OF(idiag_family), UNSIGNED(idiag_src_len),
	      UNSIGNED(idiag_dst_len), MEMBER(idiag_ext, as_extensions, .constants = &extensions),
	      MEMBER(id, as_socket_id), STATES(idiag_states), UNSIGNED(idiag_dbs));
#undef RECORD

const struct payload inet_request = {AS_BODY(a_request, &request_attributes)};
const struct payload inet_old_request = {AS_BODY(an_old_request, &request_attributes)};

/* Answers */

static CONSTANTS_OR(tls_versions, "TLS_???_VERSION", TLS_1_2_VERSION, TLS_1_3_VERSION);
static CONSTANTS(tls_ciphers, "TLS_CIPHER_", TLS_CIPHER_AES_GCM_128, TLS_CIPHER_AES_GCM_256,
		 TLS_CIPHER_AES_CCM_128, TLS_CIPHER_CHACHA20_POLY1305, TLS_CIPHER_SM4_GCM,
		 TLS_CIPHER_SM4_CCM, TLS_CIPHER_ARIA_GCM_128, TLS_CIPHER_ARIA_GCM_256);
static CONSTANTS(tls_setups, "TLS_CONF_", TLS_CONF_BASE, TLS_CONF_SW, TLS_CONF_HW,
		 TLS_CONF_HW_RECORD);
static CONSTANTS(subflow_flags, "MPTCP_SUBFLOW_FLAG_", MPTCP_SUBFLOW_FLAG_MCAP_REM,
		 MPTCP_SUBFLOW_FLAG_MCAP_LOC, MPTCP_SUBFLOW_FLAG_JOIN_REM,
		 MPTCP_SUBFLOW_FLAG_JOIN_LOC, MPTCP_SUBFLOW_FLAG_BKUP_REM,
		 MPTCP_SUBFLOW_FLAG_BKUP_LOC, MPTCP_SUBFLOW_FLAG_FULLY_ESTABLISHED,
		 MPTCP_SUBFLOW_FLAG_CONNECTED, MPTCP_SUBFLOW_FLAG_MAPVALID);

#define RECORD struct inet_diag_meminfo
static STRUCT(a_memory_use, UNSIGNED(idiag_rmem), UNSIGNED(idiag_wmem), UNSIGNED(idiag_fmem),
	      UNSIGNED(idiag_tmem));
#undef RECORD

#define RECORD struct tcpvegas_info
static STRUCT(a_vegas_state, UNSIGNED(tcpv_enabled), UNSIGNED(tcpv_rttcnt), UNSIGNED(tcpv_rtt),
	      UNSIGNED(tcpv_minrtt));
#undef RECORD

#define RECORD struct tcp_dctcp_info
static STRUCT(a_dctcp_state, UNSIGNED(dctcp_enabled), UNSIGNED(dctcp_ce_state),
	      UNSIGNED(dctcp_alpha), UNSIGNED(dctcp_ab_ecn), UNSIGNED(dctcp_ab_tot));
#undef RECORD

#define RECORD struct tcp_bbr_info
static STRUCT(a_bbr_state, HEXED(bbr_bw_lo), HEXED(bbr_bw_hi), UNSIGNED(bbr_min_rtt),
	      UNSIGNED(bbr_pacing_gain), UNSIGNED(bbr_cwnd_gain));
#undef RECORD

/* struct tcp_diag_md5sig, whose header cannot stand beside the C library's. */
struct signature_key {
	uint8_t tcpm_family, tcpm_prefixlen;
	uint16_t tcpm_keylen;
	struct in6_addr tcpm_addr;
	uint8_t tcpm_key[TCP_MD5SIG_MAXKEYLEN];
};

static void print_signature_key(struct view *view, const void *bytes)
{
	struct signature_key key;

	memcpy(&key, bytes, sizeof(key));
	put(view, "{tcpm_family=");
	print_choice(view, &address_families, key.tcpm_family);
	print_uint(view, ", tcpm_prefixlen=", key.tcpm_prefixlen);
	print_uint(view, ", tcpm_keylen=", key.tcpm_keylen);
	print_end(view, "tcpm_addr", key.tcpm_family, &key.tcpm_addr);
	put(view, ", tcpm_key=");
	print_hex_bytes(view, key.tcpm_key, MIN(key.tcpm_keylen, sizeof(key.tcpm_key)));
	put(view, "}");
}

static OBJECT(a_signature_key, sizeof(struct signature_key), print_signature_key);
static const struct object a_stored_address = {
	.size = sizeof(struct sockaddr_storage),
	.bare = true,
	.members = ITEMS(ARG(value, as_inner_sockaddr, .size = sizeof(struct sockaddr_storage)))};

PAYLOAD(print_options)
{
	static const char *const names[] = {
		"recverr",	   "is_icsk",	   "freebind",
		"hdrincl",	   "mc_loop",	   "transparent",
		"mc_all",	   "nodefrag",	   "bind_address_no_port",
		"recverr_rfc4884", "defer_connect"};
	uint16_t bits;

	if (where.size < sizeof(bits))
		return false;
	if (!view_read(view, where.address, &bits, sizeof(bits)))
		return true;
	put(view, "{");
	const char *comma = "";

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (view_abbreviated(view) && !(bits >> i & 1))
			continue;
		text_printf(view->out, "%s%s=%d", comma, names[i], bits >> i & 1);
		comma = ", ";
	}
	if (bits >> COUNT_OF(names) || !view_abbreviated(view))
		text_printf(view->out, "%sunused=%#x /* bits 3..8 */", comma,
			    bits >> COUNT_OF(names));
	put(view, "}");
	print_unknown_tail(view, where.address, sizeof(bits), where.size);
	return true;
}

/* A value of an integer's size is taken for one. */
PAYLOAD(print_map_value)
{
	return powerof2(where.size) && payload_number(view, payload, where);
}

static ATTRIBUTES(tls_attributes, "TLS_INFO_", RAW(TLS_INFO_UNSPEC),
		  ATTR(TLS_INFO_VERSION, AS_CHOICE(2, tls_versions)),
		  ATTR(TLS_INFO_CIPHER, AS_CHOICE(2, tls_ciphers)),
		  ATTR(TLS_INFO_TXCONF, AS_CHOICE(2, tls_setups)),
		  ATTR(TLS_INFO_RXCONF, AS_CHOICE(2, tls_setups)), RAW(TLS_INFO_ZC_RO_TX),
		  RAW(TLS_INFO_RX_NO_PAD), U16(TLS_INFO_TX_MAX_PAYLOAD_LEN));
static ATTRIBUTES(subflow_attributes, "MPTCP_SUBFLOW_ATTR_", RAW(MPTCP_SUBFLOW_ATTR_UNSPEC),
		  X32(MPTCP_SUBFLOW_ATTR_TOKEN_REM), X32(MPTCP_SUBFLOW_ATTR_TOKEN_LOC),
		  U32(MPTCP_SUBFLOW_ATTR_RELWRITE_SEQ), U64(MPTCP_SUBFLOW_ATTR_MAP_SEQ),
		  U32(MPTCP_SUBFLOW_ATTR_MAP_SFSEQ), U32(MPTCP_SUBFLOW_ATTR_SSN_OFFSET),
		  U16(MPTCP_SUBFLOW_ATTR_MAP_DATALEN),
		  ATTR(MPTCP_SUBFLOW_ATTR_FLAGS, AS_FLAGS(4, subflow_flags)),
		  U8(MPTCP_SUBFLOW_ATTR_ID_REM), U8(MPTCP_SUBFLOW_ATTR_ID_LOC),
		  RAW(MPTCP_SUBFLOW_ATTR_PAD));
static ATTRIBUTES(upper_layers, "INET_ULP_INFO_", RAW(INET_ULP_INFO_UNSPEC),
		  TEXT(INET_ULP_INFO_NAME), NEST(INET_ULP_INFO_TLS, tls_attributes),
		  NEST(INET_ULP_INFO_MPTCP, subflow_attributes));
static ATTRIBUTES(storage, "SK_DIAG_BPF_STORAGE_", RAW(SK_DIAG_BPF_STORAGE_NONE),
		  RAW(SK_DIAG_BPF_STORAGE_PAD), U32(SK_DIAG_BPF_STORAGE_MAP_ID),
		  ATTR(SK_DIAG_BPF_STORAGE_MAP_VALUE, .print = print_map_value,
		       .item.type = &as_hex));
static ATTRIBUTES(storages, "SK_DIAG_BPF_STORAGE_", RAW(SK_DIAG_BPF_STORAGE_REP_NONE),
		  NEST(SK_DIAG_BPF_STORAGE, storage));
static ATTRIBUTES(answer_attributes, "INET_DIAG_", RAW(INET_DIAG_NONE),
		  ATTR(INET_DIAG_MEMINFO, AS_STRUCT(a_memory_use)), RAW(INET_DIAG_INFO),
		  ATTR(INET_DIAG_VEGASINFO, AS_STRUCT(a_vegas_state)), TEXT(INET_DIAG_CONG),
		  U8(INET_DIAG_TOS), U8(INET_DIAG_TCLASS),
		  ATTR(INET_DIAG_SKMEMINFO, AS_MEMORY_COUNTERS),
		  ATTR(INET_DIAG_SHUTDOWN,
		       AS_NUMBER(as_commented_flags, 1, .constants = &shutdown_flags)),
		  ATTR(INET_DIAG_DCTCPINFO, AS_STRUCT(a_dctcp_state)),
		  ATTR(INET_DIAG_PROTOCOL, AS_CHOICE(0, internet_protocols)),
		  U8(INET_DIAG_SKV6ONLY), ATTR(INET_DIAG_LOCALS, AS_ARRAY(a_stored_address)),
		  ATTR(INET_DIAG_PEERS, AS_ARRAY(a_stored_address)), RAW(INET_DIAG_PAD),
		  U32(INET_DIAG_MARK), ATTR(INET_DIAG_BBRINFO, AS_STRUCT(a_bbr_state)),
		  U32(INET_DIAG_CLASS_ID), ATTR(INET_DIAG_MD5SIG, AS_ARRAY(a_signature_key)),
		  NEST(INET_DIAG_ULP_INFO, upper_layers), NEST(INET_DIAG_SK_BPF_STORAGES, storages),
		  U64(INET_DIAG_CGROUP_ID), ATTR(INET_DIAG_SOCKOPT, .print = print_options));

#define RECORD struct inet_diag_msg
static STRUCT(an_answer, FAMILY_OF(idiag_family), ONE_OF(idiag_state, tcp_states),
	      UNSIGNED(idiag_timer), UNSIGNED(idiag_retrans), MEMBER(id, as_socket_id),
	      UNSIGNED(idiag_expires), UNSIGNED(idiag_rqueue), UNSIGNED(idiag_wqueue),
	      UNSIGNED(idiag_uid), UNSIGNED(idiag_inode));
#undef RECORD

const struct payload inet_answer = {AS_BODY(an_answer, &answer_attributes)};
