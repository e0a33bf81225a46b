#include "host/network_seed.h"

#include <linux/genetlink.h>
#include <net/if.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"

/* The kernel puts no more than this in one reply. */
#define REPLY_MAX 32768
/* Keeps the note well within what a stream carries. */
#define NAMES_MAX 2048

static void add(struct text *payload, const struct note_network_name *entry)
{
	if (entry->number && entry->name[0] && payload->len < NAMES_MAX * sizeof(*entry))
		text_add(payload, entry, sizeof(*entry));
}

static void add_interfaces(struct text *payload)
{
	struct if_nameindex *interfaces = if_nameindex();

	for (const struct if_nameindex *each = interfaces; each && each->if_index; each++) {
		struct note_network_name entry = {NETWORK_INTERFACE, each->if_index, {0}};

		memcpy(entry.name, each->if_name, strnlen(each->if_name, sizeof(entry.name)));
		add(payload, &entry);
	}
	if (interfaces)
		if_freenameindex(interfaces);
}

static void add_family(struct text *payload, const struct nlmsghdr *message)
{
	struct note_network_name entry = {.kind = NETWORK_GENERIC_FAMILY};
	const uint8_t *bytes = (const uint8_t *)message;
	struct nlattr head;

	for (size_t at = NLMSG_HDRLEN + GENL_HDRLEN; at + NLA_HDRLEN <= message->nlmsg_len;
	     at += NLA_ALIGN(head.nla_len)) {
		memcpy(&head, bytes + at, sizeof(head));
		if (head.nla_len < NLA_HDRLEN || at + head.nla_len > message->nlmsg_len)
			return;
		size_t size = head.nla_len - NLA_HDRLEN;

		if (head.nla_type == CTRL_ATTR_FAMILY_ID)
			memcpy(&entry.number, bytes + at + NLA_HDRLEN, MIN(size, sizeof(uint16_t)));
		else if (head.nla_type == CTRL_ATTR_FAMILY_NAME)
			memcpy(entry.name, bytes + at + NLA_HDRLEN, MIN(size, sizeof(entry.name)));
	}
	add(payload, &entry);
}

/* Returns whether more replies follow. */
static bool read_families(struct text *payload, int fd)
{
	_Alignas(struct nlmsghdr) uint8_t reply[REPLY_MAX];
	ssize_t size = recv(fd, reply, sizeof(reply), MSG_DONTWAIT);
	const struct nlmsghdr *message = (const struct nlmsghdr *)reply;

	if (size <= 0)
		return false;
	for (; NLMSG_OK(message, size); message = NLMSG_NEXT(message, size)) {
		if (message->nlmsg_type != GENL_ID_CTRL)
			return false;
		add_family(payload, message);
	}
	return true;
}

static void add_families(struct text *payload)
{
	struct {
		struct nlmsghdr header;
		struct genlmsghdr command;
	} request = {{sizeof(request), GENL_ID_CTRL, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
		     {.cmd = CTRL_CMD_GETFAMILY}};
	int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_GENERIC);

	if (fd < 0)
		return;
	for (bool more = send(fd, &request, sizeof(request), 0) > 0; more;)
		more = read_families(payload, fd);
	close(fd);
}

void network_seed(const struct notes *notes)
{
	struct text payload = {0};

	add_families(&payload);
	add_interfaces(&payload);
	if (payload.len)
		notes_post(notes, NOTE_NETWORK_NAMES, payload.data, payload.len);
	text_free(&payload);
}
