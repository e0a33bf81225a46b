/* Making sockets, naming them, and plain sending and receiving. */
#include <sys/socket.h>

#include <linux/caif/caif_socket.h>
#include <linux/can.h>
#include <linux/kcm.h>
#include <linux/net.h>
#include <linux/nfc.h>
#include <linux/phonet.h>

#include "syscalls/families.h"
#include "syscalls/net/sockaddr.h"
#include "syscalls/net/unexported.h"
#include "syscalls/net/values.h"
#include "syscalls/netlink/messages.h"

#define SOCKET_TYPE_MASK 0xf

CONSTANTS(message_flags, "MSG_", MSG_OOB, MSG_PEEK, MSG_DONTROUTE, MSG_CTRUNC, MSG_PROBE, MSG_TRUNC,
	  MSG_DONTWAIT, MSG_EOR, MSG_WAITALL, MSG_FIN, MSG_SYN, MSG_CONFIRM, MSG_RST, MSG_ERRQUEUE,
	  MSG_NOSIGNAL, MSG_MORE, MSG_WAITFORONE, MSG_SENDPAGE_NOTLAST, MSG_BATCH,
	  MSG_NO_SHARED_FRAGS, MSG_ZEROCOPY, MSG_FASTOPEN, MSG_CMSG_CLOEXEC, MSG_CMSG_COMPAT);
static CONSTANTS(socket_flags, "SOCK_", SOCK_CLOEXEC, SOCK_NONBLOCK);

static CONSTANTS(radio_protocols, "AX25_P_", AX25_P_ROSE, AX25_P_VJCOMP, AX25_P_VJUNCOMP,
		 AX25_P_SEGMENT, AX25_P_TEXNET, AX25_P_LQ, AX25_P_ATALK, AX25_P_ATALK_ARP,
		 AX25_P_IP, AX25_P_ARP, AX25_P_FLEXNET, AX25_P_NETROM, AX25_P_TEXT);
static CONSTANTS(can_protocols, "CAN_", CAN_RAW, CAN_BCM, CAN_TP16, CAN_TP20, CAN_MCNET, CAN_ISOTP,
		 CAN_J1939);
static CONSTANTS(bluetooth_protocols, "BTPROTO_", BTPROTO_L2CAP, BTPROTO_HCI, BTPROTO_SCO,
		 BTPROTO_RFCOMM, BTPROTO_BNEP, BTPROTO_CMTP, BTPROTO_HIDP, BTPROTO_AVDTP);
static CONSTANTS(isdn_protocols, "ISDN_P_", ISDN_P_BASE, ISDN_P_TE_S0, ISDN_P_NT_S0, ISDN_P_TE_E1,
		 ISDN_P_NT_E1, ISDN_P_LAPD_TE, ISDN_P_LAPD_NT, ISDN_P_B_RAW, ISDN_P_B_HDLC,
		 ISDN_P_B_X75SLP, ISDN_P_B_L2DTMF, ISDN_P_B_L2DSP, ISDN_P_B_L2DSPHDLC);
static CONSTANTS(phonet_protocols, "PN_PROTO_", PN_PROTO_TRANSPORT, PN_PROTO_PHONET, PN_PROTO_PIPE);
static CONSTANTS(caif_protocols, "CAIFPROTO_", CAIFPROTO_AT, CAIFPROTO_DATAGRAM,
		 CAIFPROTO_DATAGRAM_LOOP, CAIFPROTO_UTIL, CAIFPROTO_RFM, CAIFPROTO_DEBUG);
static CONSTANTS(nfc_protocols, "NFC_SOCKPROTO_", NFC_SOCKPROTO_RAW, NFC_SOCKPROTO_LLCP);
static CONSTANTS(kcm_protocols, "KCMPROTO_", KCMPROTO_CONNECTED);
static CONSTANTS(smc_protocols, "SMCPROTO_", SMCPROTO_SMC, SMCPROTO_SMC6);
static const struct constants irda_protocols = {.unknown = "IRDAPROTO_???"};
static CONSTANTS(directions, "SHUT_", SHUT_RD, SHUT_WR, SHUT_RDWR);
static CONSTANTS(socket_calls, "SYS_", SYS_SOCKET, SYS_BIND, SYS_CONNECT, SYS_LISTEN, SYS_ACCEPT,
		 SYS_GETSOCKNAME, SYS_GETPEERNAME, SYS_SOCKETPAIR, SYS_SEND, SYS_RECV, SYS_SENDTO,
		 SYS_RECVFROM, SYS_SHUTDOWN, SYS_SETSOCKOPT, SYS_GETSOCKOPT, SYS_SENDMSG,
		 SYS_RECVMSG, SYS_ACCEPT4, SYS_RECVMMSG, SYS_SENDMMSG);

/* A type that has no name counts as more flags. */
SHOW(show_type)
{
	uint64_t type = value & SOCKET_TYPE_MASK;
	size_t start = view->out->len;

	if (!constant_put_name(view->out, &socket_types, type)) {
		print_flags(view, &socket_flags, value);
		return;
	}
	constant_restyle(view->out, start, view->style->constants, (int64_t)type, text_hex);
	if (value != type) {
		put(view, "|");
		print_flags(view, &socket_flags, value ^ type);
	}
}

/* The kernel looks at the length only if there is room for an address. */
SHOW(show_name_length)
{
	if (view->args[item->length])
		as_changed_length.print(view, item, value);
	else
		print_address(view, value);
}

PLAN(plan_name_length)
{
	as_changed_length.plan(plan, item);
}

/* strace names these under every -X. */
SHOW(show_radio_protocol)
{
	constant_print(view->out, CONSTANTS_VERBOSE, &radio_protocols, value);
}

static TEXT_TYPE(as_radio_protocol, show_radio_protocol);
static TEXT_TYPE(as_type, show_type);
static POINTER_TYPE(as_name_length, show_name_length, plan_name_length);

#define KIND CHOICE(domain, address_families), ARG(type, as_type, .size = 4)
#define NAME_LENGTH(name_arg) ARG(addrlen, as_name_length, .length = (name_arg), .flow = FLOW_BOTH)
#define NAMED FD(sockfd), SOCKADDR_OUT(addr, 2), NAME_LENGTH(1)
#define SEND \
	FD(sockfd), ARG(buf, as_socket_data, .length = 2), ULONG(len), FLAGS(flags, message_flags)
#define RECEIVE \
	FD(sockfd), ARG(buf, as_socket_data, .length = 2, .flow = FLOW_OUT), ULONG(len), \
		FLAGS(flags, message_flags)

static const struct variant protocol_cases[] = {
	CASE(AF_INET, CHOICE(protocol, internet_protocols)),
	CASE(AF_INET6, CHOICE(protocol, internet_protocols)),
	CASE(AF_NETLINK, CHOICE(protocol, netlink_protocols)),
	CASE(AF_PACKET, ARG(protocol, as_frame_type, .constants = &frame_types)),
	CASE(AF_AX25, ARG(protocol, as_radio_protocol)),
	CASE(AF_RXRPC, CHOICE(protocol, address_families)),
	CASE(AF_IRDA, CHOICE(protocol, irda_protocols)),
	CASE(AF_CAN, CHOICE(protocol, can_protocols)),
	CASE(AF_BLUETOOTH, CHOICE(protocol, bluetooth_protocols)),
	CASE(AF_ISDN, CHOICE(protocol, isdn_protocols)),
	CASE(AF_PHONET, CHOICE(protocol, phonet_protocols)),
	CASE(AF_CAIF, CHOICE(protocol, caif_protocols)),
	CASE(AF_NFC, CHOICE(protocol, nfc_protocols)),
	CASE(AF_KCM, CHOICE(protocol, kcm_protocols)),
	CASE(AF_SMC, CHOICE(protocol, smc_protocols)),
};

/* The call shows as itself only if its arguments were not captured. */
#define STILL_PACKED NAMED_INT(call, socket_calls), PTR(args)
#define PACKED(command_, name) \
	{ \
		.command = (command_), .inner = #name, .packed = true, .args = ITEMS(STILL_PACKED) \
	}

static const struct variant packed_calls[] = {
	PACKED(SYS_SOCKET, socket),
	PACKED(SYS_BIND, bind),
	PACKED(SYS_CONNECT, connect),
	PACKED(SYS_LISTEN, listen),
	PACKED(SYS_ACCEPT, accept),
	PACKED(SYS_GETSOCKNAME, getsockname),
	PACKED(SYS_GETPEERNAME, getpeername),
	PACKED(SYS_SOCKETPAIR, socketpair),
	PACKED(SYS_SEND, send),
	PACKED(SYS_RECV, recv),
	PACKED(SYS_SENDTO, sendto),
	PACKED(SYS_RECVFROM, recvfrom),
	PACKED(SYS_SHUTDOWN, shutdown),
	PACKED(SYS_SETSOCKOPT, setsockopt),
	PACKED(SYS_GETSOCKOPT, getsockopt),
	PACKED(SYS_SENDMSG, sendmsg),
	PACKED(SYS_RECVMSG, recvmsg),
	PACKED(SYS_ACCEPT4, accept4),
	PACKED(SYS_RECVMMSG, recvmmsg),
	PACKED(SYS_SENDMMSG, sendmmsg),
};

static const struct row rows[] = {
	CALL(socket, NETWORK, RET_FD, KIND,
	     BY_COMMAND(0, UINT32_MAX, protocol_cases, ULONG(protocol))),
	CALL(socketpair, NETWORK, RET_INT, KIND, ULONG(protocol), OUT(sv, fd_pair)),
	CALL(bind, NETWORK, RET_INT, FD(sockfd), SOCKADDR_IN(addr, 2), INT(addrlen)),
	CALL(connect, NETWORK, RET_INT, FD(sockfd), SOCKADDR_IN(addr, 2), INT(addrlen)),
	CALL(listen, NETWORK, RET_INT, FD(sockfd), INT(backlog)),
	CALL(accept, NETWORK, RET_FD, NAMED),
	CALL(accept4, NETWORK, RET_FD, NAMED, FLAGS(flags, socket_flags)),
	CALL(getsockname, NETWORK, RET_INT, NAMED),
	CALL(getpeername, NETWORK, RET_INT, NAMED),
	CALL(shutdown, NETWORK, RET_INT, FD(sockfd), CHOICE(how, directions)),
	CALL(send, NETWORK, RET_INT, SEND),
	CALL(sendto, NETWORK, RET_INT, SEND, SOCKADDR_IN(dest_addr, 5), INT(addrlen)),
	CALL(recv, NETWORK, RET_INT, RECEIVE),
	CALL(recvfrom, NETWORK, RET_INT, RECEIVE, SOCKADDR_OUT(src_addr, 5), NAME_LENGTH(4)),
	CALL(socketcall, NETWORK | DESC, RET_INT,
	     BY_COMMAND(0, UINT32_MAX, packed_calls, STILL_PACKED)),
};

FAMILY(socket_family, rows);
