#include "syscalls/net/address_forms.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <linux/ax25.h>
#include <linux/if_alg.h>
#include <linux/if_packet.h>
#include <linux/if_xdp.h>
#include <linux/mctp.h>
#include <linux/netlink.h>
#include <linux/nfc.h>
#include <linux/qrtr.h>
#include <linux/rxrpc.h>
#include <linux/vm_sockets.h>
#include <linux/x25.h>
#include <netipx/ipx.h>
#include <sys/param.h>

#include "syscalls/net/unexported.h"
#include "syscalls/newest.h"

/* Internet */

#define RECORD struct sockaddr_in
static STRUCT(an_ipv4_address, MEMBER(sin_port, as_big_endian), MEMBER(sin_addr, as_host));
#undef RECORD

SHOW(show_scope)
{
	const struct in6_addr *host = &((const struct sockaddr_in6 *)view->record)->sin6_addr;

	if (IN6_IS_ADDR_LINKLOCAL(host) || IN6_IS_ADDR_MC_LINKLOCAL(host))
		print_ifindex(view, (uint32_t)value);
	else
		text_uint(view->out, value);
}

static TEXT_TYPE(as_scope, show_scope);

#define RECORD struct sockaddr_in6
static STRUCT(an_ipv6_address, MEMBER(sin6_port, as_big_endian),
	      MEMBER(sin6_flowinfo, as_big_endian), MEMBER(sin6_addr, as_host),
	      MEMBER(sin6_scope_id, as_scope));
#undef RECORD

void print_ipv4_address(struct view *view, const void *bytes, size_t size)
{
	print_members(view, &an_ipv4_address, bytes, size);
}

void print_ipv6_address(struct view *view, const void *bytes, size_t size)
{
	print_members(view, &an_ipv6_address, bytes, size);
}

/* Netlink and packets */

#define RECORD struct sockaddr_nl
static STRUCT(a_netlink_address, HEXED(nl_pad, OPTIONAL), MEMBER(nl_pid, as_pid),
	      MEMBER(nl_groups, as_padded_hex));
#undef RECORD

static CONSTANTS(packet_types, "PACKET_", PACKET_HOST, PACKET_BROADCAST, PACKET_MULTICAST,
		 PACKET_OTHERHOST, PACKET_OUTGOING, PACKET_LOOPBACK, PACKET_USER, PACKET_KERNEL);

SHOW(show_link_protocol)
{
	size_t start = view->out->len;

	put(view, "htons(");
	constant_print(view->out, CONSTANTS_NAMED, &frame_types, ntohs((uint16_t)value));
	put(view, ")");
	restyle_as_bytes(view, start, view->member, item->size);
}

static TEXT_TYPE(as_link_protocol, show_link_protocol);

#define RECORD struct sockaddr_ll
static STRUCT(a_link_address, MEMBER(sll_protocol, as_link_protocol), IFINDEX(sll_ifindex),
	      ONE_OF(sll_hatype, hardware_types), ONE_OF(sll_pkttype, packet_types),
	      UNSIGNED(sll_halen));
#undef RECORD

static SCALAR(a_padded_byte, 1, as_padded_hex);

static void print_link_address(struct view *view, const void *bytes, size_t size)
{
	const uint8_t *hardware = (const uint8_t *)bytes + offsetof(struct sockaddr_ll, sll_addr);
	size_t length = ((const struct sockaddr_ll *)bytes)->sll_halen;
	size_t shown = MIN(length, size - offsetof(struct sockaddr_ll, sll_addr));

	print_members(view, &a_link_address, bytes, size);
	if (!length)
		return;
	for (size_t i = 0; i < shown; i++) {
		put(view, i ? ", " : ", sll_addr=[");
		print_object(view, &a_padded_byte, hardware + i);
	}
	put(view, shown < length ? ", ...]" : "]");
}

/* Amateur radio */

#define CALL_SIGN_LENGTH 6

/* Each character of a call sign is shifted left. Returns whether it is a valid one. */
static bool put_call_sign(struct text *out, const uint8_t *call)
{
	size_t start = out->len;
	size_t length = CALL_SIGN_LENGTH;
	unsigned station = call[CALL_SIGN_LENGTH] >> 1 & 0xf;
	bool valid = call[CALL_SIGN_LENGTH] == station << 1;

	while (length && call[length - 1] >> 1 == ' ')
		length--;
	for (size_t i = 0; i < CALL_SIGN_LENGTH; i++) {
		int c = call[i] >> 1;

		if (c < ' ' || c > '~' || c == '*' || c == '/') {
			out->len = start;
			return false;
		}
		valid = valid && !(call[i] & 1) && (i >= length || isupper(c) || isdigit(c));
		if (i < length)
			text_char(out, (char)c);
	}
	if (length || station)
		text_printf(out, "-%u", station);
	else
		text_char(out, '*');
	return valid && (length || !station);
}

static void print_call_sign(struct view *view, const void *bytes)
{
	enum constant_style style = view->style->constants;
	struct text sign = {0};

	bool valid = put_call_sign(&sign, bytes);

	if (valid && style == CONSTANTS_NAMED) {
		put(view, text_string(&sign));
	} else {
		put(view, "{ax25_call=");
		print_hex_bytes(view, bytes, sizeof(ax25_address));
		put(view, "}");
		if (sign.len && (!valid || style != CONSTANTS_RAW))
			text_printf(view->out, " /* %s */", text_string(&sign));
	}
	text_free(&sign);
}

static void print_radio_address(struct view *view, const void *bytes, size_t size)
{
	const struct full_sockaddr_ax25 *address = bytes;
	size_t rest = size - sizeof(address->fsa_ax25);
	size_t wanted = (size_t)MIN(MAX(address->fsa_ax25.sax25_ndigis, 0), AX25_MAX_DIGIS);
	size_t shown = MIN(wanted, rest / sizeof(ax25_address));
	bool full = rest || address->fsa_ax25.sax25_ndigis;

	put(view, full ? "fsa_ax25={sax25_call=" : "sax25_call=");
	print_call_sign(view, &address->fsa_ax25.sax25_call);
	print_int(view, ", sax25_ndigis=", address->fsa_ax25.sax25_ndigis);
	put(view, wanted ? "}, fsa_digipeater=[" : full ? "}" : "");
	for (size_t i = 0; i < shown; i++) {
		print_call_sign(view, &address->fsa_digipeater[i]);
		put(view, i + 1 < wanted ? ", " : "");
	}
	put(view, shown < wanted ? "...]" : wanted ? "]" : "");
	put(view,
	    rest % sizeof(ax25_address) || rest > sizeof(address->fsa_digipeater) ? ", ..." : "");
}

/* IPX and X.25 */

SHOW(show_network)
{
	print_hex(view, "htonl(", ntohl((uint32_t)value));
	put(view, ")");
}

static TEXT_TYPE(as_network, show_network);

#define RECORD struct sockaddr_ipx
static STRUCT(an_ipx_address, MEMBER(sipx_port, as_big_endian), MEMBER(sipx_network, as_network),
	      ELEMENTS(sipx_node, a_padded_byte), MEMBER(sipx_type, as_padded_hex),
	      HEXED(sipx_zero, OPTIONAL));
#undef RECORD

#define RECORD struct x25_address
static STRUCT(an_x25_number, MEMBER(x25_addr, as_terminated_chars));
#undef RECORD

#define RECORD struct sockaddr_x25
static STRUCT(an_x25_address, NESTED(sx25_addr, an_x25_number));
#undef RECORD

/* Bluetooth, whose protocols are told apart by the size of their addresses */

struct hci_address {
	sa_family_t family;
	uint16_t hci_dev, hci_channel;
};

struct sco_address {
	sa_family_t family;
	uint8_t sco_bdaddr[6];
};

struct rfcomm_address {
	sa_family_t family;
	uint8_t rc_bdaddr[6], rc_channel;
};

struct l2cap_address {
	sa_family_t family;
	uint16_t l2_psm;
	uint8_t l2_bdaddr[6];
	uint16_t l2_cid;
	uint8_t l2_bdaddr_type;
};

static CONSTANTS(hci_channels, "HCI_CHANNEL_", HCI_CHANNEL_RAW, HCI_CHANNEL_USER,
		 HCI_CHANNEL_MONITOR, HCI_CHANNEL_CONTROL, HCI_CHANNEL_LOGGING);
static CONSTANTS(device_kinds, "BDADDR_", BDADDR_BREDR, BDADDR_LE_PUBLIC, BDADDR_LE_RANDOM);
static CONSTANTS(services, "L2CAP_PSM_", L2CAP_PSM_SDP, L2CAP_PSM_RFCOMM, L2CAP_PSM_3DSP,
		 L2CAP_PSM_IPSP, L2CAP_PSM_LE_DYN_START, L2CAP_PSM_LE_DYN_END, L2CAP_PSM_DYN_START,
		 L2CAP_PSM_DYN_END);
static CONSTANTS(channels, "L2CAP_CID_", L2CAP_CID_SIGNALING, L2CAP_CID_CONN_LESS, L2CAP_CID_A2MP,
		 L2CAP_CID_ATT, L2CAP_CID_LE_SIGNALING, L2CAP_CID_SMP, L2CAP_CID_SMP_BREDR,
		 L2CAP_CID_DYN_START, L2CAP_CID_LE_DYN_END, L2CAP_CID_DYN_END);

/* base is the start of the dynamic range that the value lies in, or 0. */
static void print_l2cap_number(struct view *view, const struct constants *names, uint64_t value,
			       uint64_t base)
{
	put(view, "htobs(");
	size_t start = view->out->len;

	if (constant_put_name(view->out, names, value)) {
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
	} else if (base) {
		print_choice(view, names, base);
		print_uint(view, "+", value - base);
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
	} else {
		print_choice(view, names, value);
	}
	put(view, ")");
}

SHOW(show_service)
{
	bool low_energy = value >= L2CAP_PSM_LE_DYN_START && value <= L2CAP_PSM_LE_DYN_END;

	print_l2cap_number(view, &services, value,
			   low_energy			  ? L2CAP_PSM_LE_DYN_START
			   : value >= L2CAP_PSM_DYN_START ? L2CAP_PSM_DYN_START
							  : 0);
}

SHOW(show_channel)
{
	print_l2cap_number(view, &channels, value,
			   value >= L2CAP_CID_DYN_START ? L2CAP_CID_DYN_START : 0);
}

SHOW(show_controller)
{
	print_uint(view, "htobs(", value);
	put(view, ")");
}

static TEXT_TYPE(as_service, show_service);
static TEXT_TYPE(as_channel, show_channel);
static TEXT_TYPE(as_controller, show_controller);

#define RECORD struct hci_address
static STRUCT(an_hci_address, MEMBER(hci_dev, as_controller), ONE_OF(hci_channel, hci_channels));
#undef RECORD

#define RECORD struct sco_address
static STRUCT(an_sco_address, MEMBER(sco_bdaddr, as_hardware_address));
#undef RECORD

#define RECORD struct rfcomm_address
static STRUCT(an_rfcomm_address, MEMBER(rc_bdaddr, as_hardware_address), UNSIGNED(rc_channel));
#undef RECORD

#define RECORD struct l2cap_address
static STRUCT(an_l2cap_address, MEMBER(l2_psm, as_service), MEMBER(l2_bdaddr, as_hardware_address),
	      MEMBER(l2_cid, as_channel), ONE_OF(l2_bdaddr_type, device_kinds));
#undef RECORD

/* RxRPC, which holds the address of its transport */

static CONSTANTS_OR(remote_services, "???_SERVICE", CM_SERVICE, YFS_FS_SERVICE, YFS_CM_SERVICE,
		    YFS_VL_SERVICE);

#define RECORD struct sockaddr_rxrpc
static STRUCT(an_rxrpc_address, COMMENTED(srx_service, remote_services),
	      ONE_OF(transport_type, socket_types), UNSIGNED(transport_len));
#undef RECORD

static void print_rxrpc_address(struct view *view, const void *bytes, size_t whole)
{
	const struct sockaddr_rxrpc *address = bytes;
	const uint8_t *transport = (const uint8_t *)&address->transport;
	int family = address->transport.family;
	size_t size =
		MIN(address->transport_len, whole - offsetof(struct sockaddr_rxrpc, transport));
	const struct address_form *form = host_size(family) ? address_form(family, size) : NULL;

	print_members(view, &an_rxrpc_address, bytes, whole);
	put(view, ", transport={");
	put(view, family == AF_INET    ? "sin={sin_family="
		  : family == AF_INET6 ? "sin6={sin6_family="
				       : "family=");
	print_choice(view, &address_families, (unsigned)family);
	put(view, size > sizeof(sa_family_t) ? ", " : "");
	if (form)
		form->print(view, transport, size);
	else if (size > sizeof(sa_family_t))
		print_quoted(view, transport + sizeof(sa_family_t), size - sizeof(sa_family_t),
			     false);
	put(view, host_size(family) ? "}}" : "}");
}

/* IEEE 802.15.4 and NFC */

struct wpan_end {
	uint32_t addr_type;
	uint16_t pan_id;
	union {
		uint8_t hwaddr[8];
		uint16_t short_addr;
	};
};

struct wpan_address {
	sa_family_t family;
	struct wpan_end addr;
};

static CONSTANTS(wpan_kinds, "IEEE802154_ADDR_", IEEE802154_ADDR_NONE, IEEE802154_ADDR_SHORT,
		 IEEE802154_ADDR_LONG);
static CONSTANTS_OR(wpan_networks, NULL, IEEE802154_PANID_BROADCAST);
static CONSTANTS_OR(wpan_stations, NULL, IEEE802154_ADDR_UNDEF, IEEE802154_ADDR_BROADCAST);

#define RECORD struct wpan_end
CONDITION(is_short, record->addr_type == IEEE802154_ADDR_SHORT)
CONDITION(is_long, record->addr_type != IEEE802154_ADDR_NONE && !is_short(record))

static STRUCT(a_wpan_end, COMMENTED(addr_type, wpan_kinds), COMMENTED(pan_id, wpan_networks),
	      MEMBER(short_addr, as_commented_choice, .constants = &wpan_stations, IF(is_short)),
	      MEMBER(hwaddr, as_hardware_address, IF(is_long)));
#undef RECORD

#define RECORD struct wpan_address
static STRUCT(a_wpan_address, NESTED(addr, a_wpan_end));
#undef RECORD

static CONSTANTS(nfc_protocols, "NFC_PROTO_", NFC_PROTO_JEWEL, NFC_PROTO_MIFARE, NFC_PROTO_FELICA,
		 NFC_PROTO_ISO14443, NFC_PROTO_NFC_DEP, NFC_PROTO_ISO14443_B, NFC_PROTO_ISO15693);
static CONSTANTS_OR(access_points, NULL, LLCP_SAP_SDP, LLCP_SAP_IP, LLCP_SAP_OBEX, LLCP_SAP_SNEP,
		    LLCP_SAP_MAX);

#define RECORD struct sockaddr_nfc_llcp
static STRUCT(an_nfc_address, IFINDEX(dev_idx), HEXED(target_idx),
	      ONE_OF(nfc_protocol, nfc_protocols), COMMENTED(dsap, access_points),
	      COMMENTED(ssap, access_points));
#undef RECORD

static void print_nfc_address(struct view *view, const void *bytes, size_t size)
{
	const struct sockaddr_nfc_llcp *address = bytes;
	size_t length_at = roundup(END_OF(struct sockaddr_nfc_llcp, service_name), view_word(view));
	uint64_t length = 0;

	if (size < length_at + view_word(view)) {
		print_members(view, &an_nfc_address, bytes, sizeof(struct sockaddr_nfc));
		put(view, size > sizeof(struct sockaddr_nfc) ? ", ..." : "");
		return;
	}
	memcpy(&length, (const uint8_t *)bytes + length_at, view_word(view));
	print_members(view, &an_nfc_address, bytes, size);
	put(view, ", service_name=");
	print_quoted(view, address->service_name, MIN(length, sizeof(address->service_name)),
		     false);
	print_uint(view, ", service_name_len=", length);
}

/* The kernel's algorithms, whose name goes on to the end of the address */

static CONSTANTS(algorithm_flags, "CRYPTO_ALG_", CRYPTO_ALG_KERN_DRIVER_ONLY);

#define RECORD struct sockaddr_alg
static STRUCT(an_algorithm, MEMBER(salg_type, as_terminated_chars),
	      MEMBER(salg_feat, as_commented_flags, .constants = &algorithm_flags),
	      MEMBER(salg_mask, as_commented_flags, .constants = &algorithm_flags));
#undef RECORD

static void print_algorithm(struct view *view, const void *bytes, size_t size)
{
	size_t start = offsetof(struct sockaddr_alg, salg_name);

	print_members(view, &an_algorithm, bytes, size);
	put(view, ", salg_name=");
	print_terminated_chars(view, (const char *)bytes + start, size - start);
}

/* Virtual machines, XDP, Qualcomm's router and MCTP */

static CONSTANTS_OR(machines, NULL, VMADDR_CID_HYPERVISOR, VMADDR_CID_LOCAL, VMADDR_CID_HOST,
		    VMADDR_CID_ANY);
static CONSTANTS_OR(machine_ports, NULL, VMADDR_PORT_ANY);
static CONSTANTS(machine_flags, "VMADDR_FLAG_", VMADDR_FLAG_TO_HOST);

#define RECORD struct sockaddr_vm
static STRUCT(a_machine_address, HEXED(svm_reserved1, OPTIONAL), ONE_OF(svm_cid, machines),
	      ONE_OF(svm_port, machine_ports), ANY_OF(svm_flags, machine_flags),
	      MEMBER(svm_zero, as_hex_bytes, OPTIONAL));
#undef RECORD

static CONSTANTS(xdp_flags, "XDP_", XDP_SHARED_UMEM, XDP_COPY, XDP_ZEROCOPY, XDP_USE_NEED_WAKEUP,
		 XDP_USE_SG);

#define RECORD struct sockaddr_xdp
CONDITION(shares_memory, record->sxdp_flags &XDP_SHARED_UMEM)
CONDITION(has_own_memory, !shares_memory(record))

static STRUCT(an_xdp_address, ANY_OF(sxdp_flags, xdp_flags), IFINDEX(sxdp_ifindex),
	      UNSIGNED(sxdp_queue_id), MEMBER(sxdp_shared_umem_fd, as_fd, IF(shares_memory)),
	      HEXED(sxdp_shared_umem_fd, OPTIONAL, IF(has_own_memory)));
#undef RECORD

static CONSTANTS_OR(router_nodes, NULL, QRTR_NODE_BCAST);
static CONSTANTS_OR(router_ports, NULL, QRTR_PORT_CTRL);

#define RECORD struct sockaddr_qrtr
static STRUCT(a_router_address, ONE_OF(sq_node, router_nodes), ONE_OF(sq_port, router_ports));
#undef RECORD

static CONSTANTS_OR(mctp_networks, NULL, MCTP_NET_ANY);
static CONSTANTS_OR(mctp_ends, NULL, MCTP_ADDR_NULL, MCTP_ADDR_ANY);

#define RECORD struct mctp_addr
static STRUCT(an_mctp_end, ONE_OF(s_addr, mctp_ends));
#undef RECORD

#define RECORD struct sockaddr_mctp
static STRUCT(an_mctp_address, HEXED(__smctp_pad0, OPTIONAL), ONE_OF(smctp_network, mctp_networks),
	      NESTED(smctp_addr, an_mctp_end), HEXED(smctp_type), HEXED(smctp_tag),
	      HEXED(__smctp_pad1, OPTIONAL));
#undef RECORD

#define WHOLE(record, object_) .least = sizeof(record), .object = &(object_)
#define EXACTLY(size, object_) .least = (size), .most = (size), .object = &(object_)

static const struct address_form forms[] = {
	{AF_INET, .least = sizeof(struct sockaddr_in), .print = print_ipv4_address},
	{AF_INET6, .least = END_OF(struct sockaddr_in6, sin6_addr), .print = print_ipv6_address},
	{AF_NETLINK, WHOLE(struct sockaddr_nl, a_netlink_address)},
	{AF_PACKET, .least = sizeof(struct sockaddr_ll), .print = print_link_address},
	{AF_AX25, .least = sizeof(struct sockaddr_ax25), .print = print_radio_address},
	{AF_IPX, WHOLE(struct sockaddr_ipx, an_ipx_address)},
	{AF_X25, WHOLE(struct sockaddr_x25, an_x25_address)},
	{AF_BLUETOOTH, EXACTLY(END_OF(struct hci_address, hci_dev), an_hci_address)},
	{AF_BLUETOOTH, EXACTLY(sizeof(struct hci_address), an_hci_address)},
	{AF_BLUETOOTH, EXACTLY(sizeof(struct sco_address), an_sco_address)},
	{AF_BLUETOOTH, EXACTLY(sizeof(struct rfcomm_address), an_rfcomm_address)},
	{AF_BLUETOOTH, EXACTLY(END_OF(struct l2cap_address, l2_cid), an_l2cap_address)},
	{AF_BLUETOOTH, EXACTLY(sizeof(struct l2cap_address), an_l2cap_address)},
	{AF_RXRPC, .least = sizeof(struct sockaddr_rxrpc), .print = print_rxrpc_address},
	{AF_IEEE802154, WHOLE(struct wpan_address, a_wpan_address)},
	{AF_NFC, .least = sizeof(struct sockaddr_nfc), .print = print_nfc_address},
	{AF_ALG, .least = offsetof(struct sockaddr_alg, salg_name) + 1, .print = print_algorithm},
	{AF_VSOCK, WHOLE(struct sockaddr_vm, a_machine_address)},
	{AF_XDP, WHOLE(struct sockaddr_xdp, an_xdp_address)},
	{AF_QIPCRTR, WHOLE(struct sockaddr_qrtr, a_router_address)},
	{AF_MCTP, WHOLE(struct sockaddr_mctp, an_mctp_address)},
};

const struct address_form *address_form(int family, size_t size)
{
	for (const struct address_form *form = forms; form < forms + COUNT_OF(forms); form++)
		if (form->family == family && size >= form->least &&
		    (!form->most || size <= form->most))
			return form;
	return NULL;
}
