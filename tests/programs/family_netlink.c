/* Netlink's headers, types, errors and fixed structs, whole and cut short; and real exchanges. */
#include <errno.h>

#include <linux/genetlink.h>
#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>

#include "netlink.h"

/* Above any pid, and below the numbers that the kernel hands out. */
#define PORT 0x5000000

static void offer_body(long fd, int type, int flags, uint8_t family, size_t size)
{
	struct message message = {0};

	add_header(&message, type, flags);
	message.bytes[add_bytes(&message, NULL, size)] = (char)family;
	close_part(&message, 0);
	offer(fd, &message);
}

static void types(void)
{
	static const struct {
		int protocol, first, last;
	} ranges[] = {
		{NETLINK_ROUTE, 0, 123},
		{NETLINK_SOCK_DIAG, 17, 22},
		{NETLINK_AUDIT, 999, 1020},
		{NETLINK_AUDIT, 1300, 1340},
		{NETLINK_GENERIC, 15, 24},
		{NETLINK_USERSOCK, 15, 16},
		{NETLINK_XFRM, 15, 42},
		{NETLINK_SELINUX, 15, 18},
		{NETLINK_NETFILTER, 15, 18},
		{NETLINK_NETFILTER, 0x100, 0x108},
		{NETLINK_NETFILTER, 0xa00, 0xa1a},
	};

	for (size_t i = 0; i < COUNT(ranges); i++) {
		long fd = open_netlink(ranges[i].protocol, 0);

		for (int type = ranges[i].first; type <= ranges[i].last; type++)
			offer_body(fd, type, type % 3 ? 0xffff : 0x100, AF_INET, 28);
		offer_body(fd, 0xffff, 0x8000, 0, 1);
		close((int)fd);
	}
}

static void socket_bodies(void)
{
	static const uint8_t families[] = {AF_UNSPEC,  AF_UNIX,	  AF_INET, AF_INET6,
					   AF_NETLINK, AF_PACKET, AF_SMC};
	static const size_t sizes[] = {1, 2, 28, 72};
	long fd = open_netlink(NETLINK_SOCK_DIAG, 0);

	for (size_t i = 0; i < COUNT(families); i++) {
		for (size_t j = 0; j < COUNT(sizes); j++) {
			offer_body(fd, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, families[i], sizes[j]);
			offer_body(fd, SOCK_DIAG_BY_FAMILY, 0, families[i], sizes[j]);
		}
	}
	offer_body(fd, TCPDIAG_GETSOCK, NLM_F_REQUEST, AF_INET6, 60);
}

/* The message cut at every few bytes: by its size, and by the end of its mapping. */
static void offer_cuts(long fd, const struct message *message)
{
	for (size_t size = 0; size < message->size; size += size % 4 ? 1 : 3) {
		offer_part(fd, message, size, size);
		offer_part(fd, message, size, message->size);
	}
	offer(fd, message);
}

static void add_error(struct message *message, int flags)
{
	size_t start = add_header(message, NLMSG_ERROR, flags);

	add_bytes(message, &(int){-ENOENT}, sizeof(int));
	size_t request = add_header(message, RTM_GETADDR, NLM_F_REQUEST);

	add_bytes(message, &(struct ifaddrmsg){.ifa_index = 1}, sizeof(struct ifaddrmsg));
	close_part(message, request);
	if (flags & NLM_F_CAPPED)
		message->size = request + NLMSG_HDRLEN;
	add_attribute(message, NLMSGERR_ATTR_MSG | NLA_F_NESTED | NLA_F_NET_BYTEORDER, "refused",
		      8);
	add_attribute(message, NLMSGERR_ATTR_COOKIE, NULL, 3);
	close_part(message, start);
}

static void lists(void)
{
	static const uint32_t lengths[] = {0, NLMSG_HDRLEN - 1, NLMSG_HDRLEN + 1, UINT32_MAX};
	long fd = open_netlink(NETLINK_ROUTE, 0);
	struct message message = {0};

	add_error(&message, NLM_F_ACK_TLVS);
	add_error(&message, NLM_F_ACK_TLVS | NLM_F_CAPPED);
	offer_cuts(fd, &message);
	for (size_t i = 0; i < COUNT(lengths); i++) {
		memcpy(message.bytes, &lengths[i], sizeof(*lengths));
		offer(fd, &message);
	}
	for (message.size = 0; message.size < 40 * NLMSG_HDRLEN;)
		add_header(&message, NLMSG_NOOP, NLM_F_MULTI);
	offer(fd, &message);
	SYS(sendto, fd, NULL, NLMSG_HDRLEN, MSG_OOB, NULL, 0);
}

static void paths(void)
{
	long fd = open_netlink(NETLINK_ROUTE, 0);

	for (int count = 1; count < 4; count++) {
		struct message message = {0};

		add_header(&message, RTM_NEWROUTE, NLM_F_CREATE);
		add_bytes(&message, &(struct rtmsg){.rtm_family = AF_INET}, sizeof(struct rtmsg));
		size_t list = add_attribute(&message, RTA_MULTIPATH, NULL, 0);

		for (int i = 0; i < count; i++) {
			size_t path =
				add_bytes(&message, &(struct rtnexthop){0, RTNH_F_ONLINK, 2, 1},
					  sizeof(struct rtnexthop));

			if (i != 1)
				add_attribute(&message, RTA_GATEWAY, NULL, 4);
			close_part(&message, path);
		}
		close_part(&message, list);
		close_part(&message, 0);
		offer(fd, &message);
	}
}

static void bridge_entries(void)
{
	long fd = open_netlink(NETLINK_ROUTE, 0);
	struct message message = {0};

	offer_body(fd, RTM_GETNEIGH, NLM_F_DUMP, AF_BRIDGE, sizeof(struct ifinfomsg));
	add_header(&message, RTM_GETNEIGH, NLM_F_DUMP);
	add_bytes(&message, &(struct ifinfomsg){.ifi_family = AF_BRIDGE}, sizeof(struct ifinfomsg));
	add_attribute(&message, IFLA_MASTER, &(uint32_t){1}, sizeof(uint32_t));
	close_part(&message, 0);
	offer(fd, &message);
}

static void device_events(void)
{
	struct message message = {0};

	add_bytes(&message, "libudev", 8);
	add_bytes(&message, NULL, 40);
	offer_cuts(open_netlink(NETLINK_KOBJECT_UEVENT, 0), &message);
}

static void ask(int protocol, struct message *message)
{
	static struct message reply;
	struct sockaddr_nl peer = {.nl_family = AF_NETLINK};
	struct iovec part = {message->bytes, message->size};
	struct mmsghdr batch = {.msg_hdr = {&peer, sizeof(peer), &part, 1, NULL, 0, 0}};
	long fd = open_netlink(protocol, PORT);

	close_part(message, 0);
	SYS(setsockopt, fd, SOL_NETLINK, NETLINK_EXT_ACK, &(int){1}, sizeof(int));
	SYS(sendmsg, fd, &batch.msg_hdr, 0);
	SYS(sendmmsg, fd, &batch, 1, MSG_OOB);
	part = (struct iovec){reply.bytes, sizeof(reply.bytes)};
	SYS(recvfrom, fd, reply.bytes, 20, MSG_PEEK | MSG_TRUNC, NULL, NULL);
	SYS(recvmsg, fd, &batch.msg_hdr, MSG_PEEK);
	SYS(recvmmsg, fd, &batch, 1, MSG_PEEK, NULL);
	/* With no name, strace does not look for netlink. */
	batch.msg_hdr.msg_name = NULL;
	SYS(recvmsg, fd, &batch.msg_hdr, MSG_PEEK);
	while (recv((int)fd, reply.bytes, sizeof(reply.bytes), 0) > 0)
		;
	close((int)fd);
}

/* Questions that change nothing, and whose answers stay the same. */
static void exchanges(void)
{
	struct message message = {0};

	add_header(&message, RTM_GETRULE, NLM_F_REQUEST | NLM_F_DUMP);
	add_bytes(&message, &(struct rtmsg){.rtm_family = AF_INET}, sizeof(struct rtmsg));
	ask(NETLINK_ROUTE, &message);
	message.size = 0;
	add_header(&message, RTM_GETLINK, NLM_F_REQUEST);
	add_bytes(&message, &(struct ifinfomsg){0}, sizeof(struct ifinfomsg));
	add_attribute(&message, IFLA_MTU, NULL, 1);
	ask(NETLINK_ROUTE, &message);
	message.size = 0;
	add_header(&message, GENL_ID_CTRL, NLM_F_REQUEST | NLM_F_ACK);
	add_bytes(&message, &(struct genlmsghdr){.cmd = CTRL_CMD_GETFAMILY}, GENL_HDRLEN);
	add_attribute(&message, CTRL_ATTR_FAMILY_NAME, "nlctrl", 7);
	ask(NETLINK_GENERIC, &message);
}

int main(void)
{
	become_nobody();
	types();
	socket_bodies();
	lists();
	paths();
	bridge_entries();
	device_events();
	exchanges();
	return 0;
}
