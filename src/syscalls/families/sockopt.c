/* Socket options and their values. */
#include <netinet/in.h>
#include <sys/param.h>
#include <sys/socket.h>

#include <linux/filter.h>
#include <linux/icmp.h>
#include <linux/if_packet.h>
#include <linux/netlink.h>
#include <linux/socket.h>

#include "syscalls/classic_bpf.h"
#include "syscalls/families.h"
#include "syscalls/net/control_messages.h"
#include "syscalls/net/option_names.h"
#include "syscalls/net/payload.h"
#include "syscalls/net/sockaddr.h"
#include "syscalls/newest.h"

enum {
	LEVEL_ARG = 1,
	OPTION_ARG,
	LENGTH_ARG = 4
};

static CONSTANTS(rehash_modes, "SOCK_TXREHASH_", SOCK_TXREHASH_DISABLED, SOCK_TXREHASH_ENABLED,
		 SOCK_TXREHASH_DEFAULT);
static CONSTANTS(membership_types, "PACKET_MR_", PACKET_MR_MULTICAST, PACKET_MR_PROMISC,
		 PACKET_MR_ALLMULTI, PACKET_MR_UNICAST);
static CONSTANTS(icmp_types, "ICMP_", ICMP_ECHOREPLY, ICMP_DEST_UNREACH, ICMP_SOURCE_QUENCH,
		 ICMP_REDIRECT, ICMP_ECHO, ICMP_TIME_EXCEEDED, ICMP_PARAMETERPROB, ICMP_TIMESTAMP,
		 ICMP_TIMESTAMPREPLY, ICMP_INFO_REQUEST, ICMP_INFO_REPLY, ICMP_ADDRESS,
		 ICMP_ADDRESSREPLY);

SHOW(show_pending_error)
{
	const char *name = errno_name((int)value);
	size_t start = view->out->len;

	if (!name) {
		text_uint(view->out, value);
		return;
	}
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_uint);
}

SHOW(show_rehash_mode)
{
	constant_print_int(view->out, view->style->constants, &rehash_modes, value);
}

SHOW(show_member_address)
{
	size_t length = ((const struct packet_mreq *)view->record)->mr_alen;

	print_hardware_address(view, view->member, MIN(length, item->size));
}

static TEXT_TYPE(as_pending_error, show_pending_error);
static TEXT_TYPE(as_rehash_mode, show_rehash_mode);
static TEXT_TYPE(as_member_address, show_member_address);
static SCALAR(an_error, 4, as_pending_error);
static SCALAR(a_rehash_mode, 4, as_rehash_mode);

#define RECORD struct linger
static STRUCT(a_linger, SIGNED(l_onoff), SIGNED(l_linger));
#undef RECORD

#define RECORD struct ip_mreq
static STRUCT(an_ipv4_membership, MEMBER(imr_multiaddr, as_host), MEMBER(imr_interface, as_host));
#undef RECORD

#define RECORD struct ipv6_mreq
static STRUCT(an_ipv6_membership, MEMBER(ipv6mr_multiaddr, as_host), IFINDEX(ipv6mr_interface));
#undef RECORD

/* A sockaddr_storage is aligned as a long. */
struct narrow_group_request {
	uint32_t gr_interface;
	uint8_t gr_group[SOCKADDR_SIZE];
};

#define GROUP_MEMBERS MEMBERS(IFINDEX(gr_interface), MEMBER(gr_group, as_inner_sockaddr))

#define RECORD struct narrow_group_request
static const struct object a_narrow_group = {GROUP_MEMBERS};
#undef RECORD

static const struct object *group_layout(struct dialect dialect)
{
	return abi_word_size(dialect.abi) == 4 ? &a_narrow_group : NULL;
}

#define RECORD struct group_req
static const struct object a_group = {GROUP_MEMBERS, .layout = group_layout};
#undef RECORD

#define RECORD struct packet_mreq
static STRUCT(a_packet_membership, IFINDEX(mr_ifindex), ONE_OF(mr_type, membership_types),
	      UNSIGNED(mr_alen), MEMBER(mr_address, as_member_address));
#undef RECORD

#define RECORD struct tpacket_req
static STRUCT(a_packet_ring, UNSIGNED(tp_block_size), UNSIGNED(tp_block_nr),
	      UNSIGNED(tp_frame_size), UNSIGNED(tp_frame_nr));
#undef RECORD

#define RECORD struct tpacket_stats_v3
static STRUCT(packet_counters, UNSIGNED(tp_packets), UNSIGNED(tp_drops), UNSIGNED(tp_freeze_q_cnt));
#undef RECORD

static CONSTANTS(key_flags, "TCP_AO_KEYF_", TCP_AO_KEYF_IFINDEX, TCP_AO_KEYF_EXCLUDE_OPT);

SHOW(show_first_uses)
{
	text_uint(view->out, value & 1);
	print_uint(view, ", set_rnext=", value >> 1 & 1);
}

/* Its length is the byte before it. */
SHOW(show_key)
{
	print_hex_bytes(view, view->member, MIN(view->member[-1], item->size));
}

static TEXT_TYPE(as_key, show_key);
static TEXT_TYPE(as_first_uses, show_first_uses);

#define RECORD struct newest_tcp_ao_add
static STRUCT(a_signing_key, MEMBER(addr, as_inner_sockaddr), UNSIGNED(prefix), CHARS(alg_name),
	      IFINDEX(ifindex), FOLLOWING(set_current, ifindex, sizeof(uint32_t), as_first_uses),
	      UNSIGNED(sndid), UNSIGNED(rcvid), UNSIGNED(maclen), ANY_OF(keyflags, key_flags),
	      MEMBER(key, as_key), UNSIGNED(keylen));
#undef RECORD

/* What a value's size must be. With any other, its address is shown. */
enum fit {
	AT_LEAST,
	EXACTLY,
	ANY_START, /* what there is of it is shown */
	ICMP_MASK,
	INSTRUCTIONS, /* the length counts those, and not bytes */
	WHOLE_ELEMENTS,
	INT_OR_BYTES,
};

struct value_form {
	int level;
	int option; /* or ANY_OPTION */
	const struct object *object;
	enum fit fit;
};

#define ANY_OPTION (-1)

static const struct value_form set_values[] = {
	{SOL_SOCKET, SO_LINGER, &a_linger, AT_LEAST},
	{SOL_SOCKET, SO_ATTACH_FILTER, &a_socket_filter, EXACTLY},
	{SOL_SOCKET, SO_ATTACH_REUSEPORT_CBPF, &a_socket_filter, EXACTLY},
	{SOL_SOCKET, SO_TXREHASH, &a_rehash_mode, AT_LEAST},
	{SOL_IP, IP_ADD_MEMBERSHIP, &an_ipv4_membership, AT_LEAST},
	{SOL_IP, IP_DROP_MEMBERSHIP, &an_ipv4_membership, AT_LEAST},
	{SOL_IP, MCAST_JOIN_GROUP, &a_group, AT_LEAST},
	{SOL_IP, MCAST_LEAVE_GROUP, &a_group, AT_LEAST},
	{SOL_IPV6, IPV6_ADD_MEMBERSHIP, &an_ipv6_membership, AT_LEAST},
	{SOL_IPV6, IPV6_DROP_MEMBERSHIP, &an_ipv6_membership, AT_LEAST},
	{SOL_IPV6, IPV6_JOIN_ANYCAST, &an_ipv6_membership, AT_LEAST},
	{SOL_IPV6, IPV6_LEAVE_ANYCAST, &an_ipv6_membership, AT_LEAST},
	{SOL_IPV6, MCAST_JOIN_GROUP, &a_group, AT_LEAST},
	{SOL_IPV6, MCAST_LEAVE_GROUP, &a_group, AT_LEAST},
	{IPPROTO_TCP, TCP_AO_ADD_KEY, &a_signing_key, AT_LEAST},
	{SOL_RAW, ICMP_FILTER, NULL, ICMP_MASK},
	{SOL_PACKET, PACKET_ADD_MEMBERSHIP, &a_packet_membership, EXACTLY},
	{SOL_PACKET, PACKET_DROP_MEMBERSHIP, &a_packet_membership, EXACTLY},
	{SOL_PACKET, PACKET_RX_RING, &a_packet_ring, EXACTLY},
	{SOL_PACKET, PACKET_TX_RING, &a_packet_ring, EXACTLY},
	{SOL_NETLINK, ANY_OPTION, &an_int, AT_LEAST},
};

static const struct value_form got_values[] = {
	{SOL_SOCKET, SO_LINGER, &a_linger, ANY_START},
	{SOL_SOCKET, SO_PEERCRED, &a_ucred, ANY_START},
	{SOL_SOCKET, SO_ERROR, &an_error, ANY_START},
	{SOL_SOCKET, SO_GET_FILTER, NULL, INSTRUCTIONS},
	{SOL_SOCKET, SO_TXREHASH, &a_rehash_mode, ANY_START},
	{SOL_RAW, ICMP_FILTER, NULL, ICMP_MASK},
	{SOL_PACKET, PACKET_STATISTICS, &packet_counters, ANY_START},
	{SOL_NETLINK, NETLINK_LIST_MEMBERSHIPS, &a_uint, WHOLE_ELEMENTS},
	{SOL_NETLINK, ANY_OPTION, &an_int, AT_LEAST},
};

/* The options of SOL_SOCKET that are an int, whatever length comes with them. */
static const int int_options[] = {SO_DEBUG,
				  SO_REUSEADDR,
				  SO_DONTROUTE,
				  SO_BROADCAST,
				  SO_SNDBUF,
				  SO_RCVBUF,
				  SO_KEEPALIVE,
				  SO_OOBINLINE,
				  SO_NO_CHECK,
				  SO_PRIORITY,
				  SO_BSDCOMPAT,
				  SO_REUSEPORT,
				  SO_PASSCRED,
				  SO_RCVLOWAT,
				  SO_SNDLOWAT,
				  SO_DETACH_FILTER,
				  SO_TIMESTAMP_OLD,
				  SO_ACCEPTCONN,
				  SO_SNDBUFFORCE,
				  SO_RCVBUFFORCE,
				  SO_PASSSEC,
				  SO_TIMESTAMPNS_OLD,
				  SO_MARK,
				  SO_TIMESTAMPING_OLD,
				  SO_RXQ_OVFL,
				  SO_WIFI_STATUS,
				  SO_PEEK_OFF,
				  SO_NOFCS,
				  SO_LOCK_FILTER,
				  SO_SELECT_ERR_QUEUE,
				  SO_BUSY_POLL,
				  SO_INCOMING_CPU,
				  SO_CNX_ADVICE,
				  SO_INCOMING_NAPI_ID,
				  SO_ZEROCOPY,
				  SO_TIMESTAMP_NEW,
				  SO_TIMESTAMPNS_NEW,
				  SO_TIMESTAMPING_NEW,
				  SO_DETACH_REUSEPORT_BPF,
				  SO_PREFER_BUSY_POLL,
				  SO_BUSY_POLL_BUDGET,
				  SO_RESERVE_MEM,
				  SO_RCVMARK,
				  SO_PASSPIDFD,
				  SO_RCVPRIORITY,
				  SO_PASSRIGHTS,
				  SO_INQ};

static struct value_form value_of(int level, int option, bool getting)
{
	const struct value_form *rows = getting ? got_values : set_values;
	size_t count = getting ? COUNT_OF(got_values) : COUNT_OF(set_values);

	for (size_t i = 0; i < count; i++)
		if (rows[i].level == level &&
		    (rows[i].option == option || rows[i].option == ANY_OPTION))
			return rows[i];
	for (size_t i = 0; level == SOL_SOCKET && i < COUNT_OF(int_options); i++)
		if (int_options[i] == option)
			return (struct value_form){level, option, &an_int,
						   getting ? ANY_START : AT_LEAST};
	return (struct value_form){.fit = INT_OR_BYTES};
}

static void print_start(struct view *view, const struct object *object, struct region where)
{
	uint8_t bytes[PAYLOAD_STRUCT_MAX] = {0};

	if (where.size >= object->size)
		print_pointer(view, object, where.address);
	else if (object->bare)
		print_region(view, where);
	else if (view_read(view, where.address, bytes, where.size))
		print_struct_start(view, object, bytes, where.size);
}

/* Lists the types that are blocked, or after a ~ those that are not: whichever are fewer. */
static void print_icmp_filter(struct view *view, struct region where)
{
	uint32_t blocked = UINT32_MAX;

	if (!view_read(view, where.address, &blocked, MIN(where.size, sizeof(blocked))))
		return;
	bool inverted = __builtin_popcount(blocked) > 16;

	put(view, inverted ? "~[" : "[");
	for (uint32_t listed = inverted ? ~blocked : blocked; listed; listed &= listed - 1) {
		print_choice(view, &icmp_types, (unsigned)__builtin_ctz(listed));
		put(view, listed & (listed - 1) ? " " : "");
	}
	put(view, "]");
}

/* Returns false, having printed nothing, if the size does not suit. */
static bool print_value(struct view *view, struct value_form value, uint64_t address, int32_t size)
{
	int32_t whole = value.object ? (int32_t)layout_size(value.object, view_dialect(view)) : 0;
	struct region where = {.address = address, .size = (uint32_t)size};

	if (value.fit == INT_OR_BYTES && size == sizeof(int32_t))
		print_pointer(view, &an_int, address);
	else if (value.fit == INT_OR_BYTES)
		print_buffer(view, address, where.size);
	else if ((value.fit == AT_LEAST && size >= whole) ||
		 (value.fit == EXACTLY && size == whole))
		print_pointer(view, value.object, address);
	else if (value.fit == ANY_START && whole)
		print_start(view, value.object, where);
	else if (value.fit == ICMP_MASK && size > 0)
		print_icmp_filter(view, where);
	else if (value.fit == INSTRUCTIONS)
		print_socket_instructions(view, address, where.size);
	else if (value.fit == WHOLE_ELEMENTS && whole)
		print_array(view, value.object, address, where.size / (uint32_t)whole);
	else
		return false;
	return true;
}

SHOW(show_value)
{
	bool getting = item->flow == FLOW_OUT;
	struct value_form kind =
		value_of((int)view->args[LEVEL_ARG], (int)view->args[OPTION_ARG], getting);
	int32_t size = (int32_t)view->args[LENGTH_ARG];
	int32_t room = size;
	bool known = view_decodes(view);

	if (getting)
		known = view_peek(view, MEMORY_BEFORE, view->args[LENGTH_ARG], &room,
				  sizeof(room)) &&
			view_peek(view, MEMORY_AFTER, view->args[LENGTH_ARG], &size,
				  sizeof(size)) &&
			room > 0 && size > 0;
	if (!known || !print_value(view, kind, value, MIN(size, room)))
		print_address(view, value);
}

/* Most values are in the bytes that every option gets. The rest get a choice of their own. */
static void plan_case_of(struct plan *plan, int level, int option)
{
	plan_case(plan, plan_choice(plan, operand_int(plan, LEVEL_ARG)), (uint32_t)level);
	plan_case(plan, plan_choice(plan, operand_int(plan, OPTION_ARG)), (uint32_t)option);
}

PLAN(plan_value)
{
	bool getting = item->flow == FLOW_OUT;
	struct operand length =
		getting ? operand_pointed(plan, LENGTH_ARG) : operand_int(plan, LENGTH_ARG);
	const struct value_form *rows = getting ? got_values : set_values;
	const struct fetch base = plan->base;

	plan_elements(plan, length, 1,
		      MAX(getting ? a_ucred.size : a_group.size, plan_buffer_size(plan)));
	for (size_t i = 0; i < (getting ? COUNT_OF(got_values) : COUNT_OF(set_values)); i++) {
		if (rows[i].fit != WHOLE_ELEMENTS && rows[i].fit != INSTRUCTIONS &&
		    rows[i].object != &a_socket_filter && rows[i].object != &a_signing_key)
			continue;
		plan_case_of(plan, rows[i].level, rows[i].option);
		if (rows[i].fit == WHOLE_ELEMENTS)
			plan_elements(plan, length, 1,
				      plan_array_limit(plan, a_uint.size) * a_uint.size);
		else if (rows[i].fit == INSTRUCTIONS)
			plan_instructions(plan, length);
		else
			plan_object(plan, rows[i].object);
		plan->base = base;
	}
}

SHOW(show_set_option)
{
	print_option_name(view, (int)view->args[LEVEL_ARG], (uint32_t)value, false);
}

SHOW(show_got_option)
{
	print_option_name(view, (int)view->args[LEVEL_ARG], (uint32_t)value, true);
}

static TEXT_TYPE(as_set_option, show_set_option);
static TEXT_TYPE(as_got_option, show_got_option);
static POINTER_TYPE(as_value, show_value, plan_value);

#define OPTION(type) FD(sockfd), CHOICE(level, socket_levels), ARG(optname, type, .size = 4)

static const struct row rows[] = {
	CALL(setsockopt, NETWORK, RET_INT, OPTION(as_set_option), ARG(optval, as_value),
	     INT(optlen)),
	CALL(getsockopt, NETWORK, RET_INT, OPTION(as_got_option),
	     ARG(optval, as_value, .flow = FLOW_OUT), LENGTH_BOTH(optlen)),
};

FAMILY(sockopt_family, rows);
