/* Builds netlink messages, and offers them to the kernel in a way that it refuses unread. */
#pragma once

#include <linux/netlink.h>

#include <sys/socket.h>

#include "family.h"

#define MESSAGE_ROOM 4096

struct message {
	_Alignas(struct nlmsghdr) char bytes[MESSAGE_ROOM];
	size_t size;
};

/* strace learns the protocol only of a socket that is bound. */
static inline long open_netlink(int protocol, uint32_t port)
{
	struct sockaddr_nl name = {.nl_family = AF_NETLINK, .nl_pid = port};
	long fd = SYS(socket, AF_NETLINK, SOCK_RAW | SOCK_NONBLOCK, protocol);

	SYS(bind, fd, &name, sizeof(name));
	return fd;
}

/* Appends the bytes, or a pattern if there are none, after any padding. Returns their offset. */
static inline size_t add_bytes(struct message *message, const void *bytes, size_t size)
{
	size_t start = NLMSG_ALIGN(message->size);

	if (start + size > MESSAGE_ROOM)
		abort();
	memset(message->bytes + message->size, 0, start - message->size);
	if (bytes)
		memcpy(message->bytes + start, bytes, size);
	else
		fill(message->bytes + start, size);
	message->size = start + size;
	return start;
}

/* Has the message or the attribute that begins at start take in all that follows it. */
static inline void close_part(struct message *message, size_t start)
{
	memcpy(message->bytes + start, &(uint16_t){message->size - start}, sizeof(uint16_t));
}

static inline size_t add_header(struct message *message, int type, int flags)
{
	return add_bytes(message, &(struct nlmsghdr){NLMSG_HDRLEN, type, flags, 1, 0},
			 NLMSG_HDRLEN);
}

static inline size_t add_attribute(struct message *message, int type, const void *bytes,
				   size_t size)
{
	size_t start = add_bytes(message, &(struct nlattr){NLA_HDRLEN + size, type}, NLA_HDRLEN);

	add_bytes(message, bytes, size);
	return start;
}

/* Sends the first readable bytes from the end of a mapping, and says that there are size. */
static inline void offer_part(long fd, const struct message *message, size_t readable, size_t size)
{
	static char *end;

	end = end ? end : (char *)at_edge(MESSAGE_ROOM) + MESSAGE_ROOM;
	SYS(sendto, JUNK(fd), memcpy(end - readable, message->bytes, readable), size, MSG_OOB, NULL,
	    0);
}

static inline void offer(long fd, const struct message *message)
{
	offer_part(fd, message, message->size, message->size);
}
