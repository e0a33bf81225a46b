#include "tracker/descriptors/captured_sockets.h"

#include <netinet/in.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/escape.h"
#include "model/endpoint.h"
#include "syscalls/net/values.h"
#include "wire/capture.h"

#define NETLINK_PREFIX "NETLINK_"

/* Appends text after a separator and frees it. False for NULL. */
static bool put_end(struct text *out, const char *separator, char *text)
{
	if (!text)
		return false;
	text_put(out, separator);
	text_put(out, text);
	free(text);
	return true;
}

static bool put_internet(struct text *out, int family, const struct captured_internet *ends)
{
	if (!put_end(out, "", endpoint_of_host(family, ends->local, ends->local_port)))
		return false;
	put_end(out, "->", endpoint_of_host(family, ends->peer, ends->peer_port));
	return true;
}

static void put_unix(struct text *out, const struct captured_socket *socket, size_t size)
{
	size_t start = offsetof(struct captured_socket, unix_address);
	struct span address = {socket->unix_address, size > start ? size - start : 0};

	if (socket->id) {
		text_put(out, "->");
		text_uint(out, socket->id);
	}
	put_end(out, ",", endpoint_text(address, address.size, false));
}

static void put_netlink(struct text *out, const struct captured_socket *socket)
{
	struct text name = {0};

	if (constant_put_name(&name, &netlink_protocols, socket->number))
		text_put(out, text_string(&name) + strlen(NETLINK_PREFIX));
	else
		text_uint(out, socket->number);
	text_char(out, ':');
	text_uint(out, socket->id);
	text_free(&name);
}

char *captured_socket_text(struct span bytes, uint64_t inode)
{
	struct captured_socket socket = {0};
	size_t size = MIN(bytes.size, sizeof(socket));
	struct text out = {0};

	memcpy(&socket, bytes.data, size);
	socket.protocol[sizeof(socket.protocol) - 1] = '\0';
	escape_bracketed(&out, socket.protocol, ESCAPE_OCTAL);
	text_put(&out, ":[");
	if (socket.family == AF_NETLINK && socket.id)
		put_netlink(&out, &socket);
	else if ((socket.family != AF_INET && socket.family != AF_INET6) ||
		 !put_internet(&out, socket.family, &socket.internet))
		text_uint(&out, inode);
	if (socket.family == AF_UNIX)
		put_unix(&out, &socket, size);
	text_char(&out, ']');
	return text_string(&out);
}
