#include "model/endpoint.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/escape.h"

#define ANY (-1)

static const struct {
	int domain;
	int type;
	int protocol;
	const char *name;
} protocols[] = {
	{AF_INET, SOCK_STREAM, IPPROTO_TCP, "TCP"},
	{AF_INET6, SOCK_STREAM, IPPROTO_TCP, "TCPv6"},
	{AF_INET, SOCK_DGRAM, IPPROTO_UDP, "UDP"},
	{AF_INET6, SOCK_DGRAM, IPPROTO_UDP, "UDPv6"},
	{AF_INET, SOCK_DGRAM, IPPROTO_ICMP, "PING"},
	{AF_INET6, SOCK_DGRAM, IPPROTO_ICMPV6, "PINGv6"},
	{AF_INET, SOCK_RAW, ANY, "RAW"},
	{AF_INET6, SOCK_RAW, ANY, "RAWv6"},
	{AF_UNIX, SOCK_STREAM, ANY, "UNIX-STREAM"},
	{AF_UNIX, ANY, ANY, "UNIX"},
	{AF_NETLINK, ANY, ANY, "NETLINK"},
	{AF_PACKET, ANY, ANY, "PACKET"},
};

const char *endpoint_protocol(int domain, int type, int protocol)
{
	type &= ~(SOCK_CLOEXEC | SOCK_NONBLOCK);
	for (size_t i = 0; i < COUNT_OF(protocols); i++)
		if (protocols[i].domain == domain &&
		    (protocols[i].type == ANY || protocols[i].type == type) &&
		    (protocols[i].protocol == ANY || protocols[i].protocol == protocol ||
		     !protocol))
			return protocols[i].name;
	return NULL;
}

const char *endpoint_protocol_of(const char *text)
{
	size_t size = strcspn(text, ":");

	for (size_t i = 0; i < COUNT_OF(protocols); i++)
		if (strlen(protocols[i].name) == size && !memcmp(protocols[i].name, text, size))
			return protocols[i].name;
	return NULL;
}

char *endpoint_of_host(int family, const void *host, uint16_t port)
{
	char name[INET6_ADDRSTRLEN];

	if (!port || !inet_ntop(family, host, name, sizeof(name)))
		return NULL;
	return xasprintf(family == AF_INET ? "%s:%u" : "[%s]:%u", name, ntohs(port));
}

static char *unix_text(const char *path, size_t size, bool whole)
{
	bool abstract = size && !path[0];
	size_t length = abstract ? size - 1 : strnlen(path, size);
	struct text text = {0};

	if (!size || (!whole && (abstract || length == size)))
		return NULL;
	text_put(&text, abstract ? "@" : "");
	escape_quoted(&text, path + abstract, length, false, ESCAPE_OCTAL);
	return text_string(&text);
}

char *endpoint_text(struct span address, size_t size, bool exact)
{
	union {
		struct sockaddr_in in;
		struct sockaddr_in6 in6;
		struct sockaddr_un un;
	} copy = {0};
	size_t known = size < address.size ? size : address.size;
	char *text = NULL;

	if (!address.data || known < sizeof(sa_family_t))
		return NULL;
	known = known < sizeof(copy.un) ? known : sizeof(copy.un);
	memcpy(&copy, address.data, known);
	if (copy.in.sin_family == AF_INET && known >= offsetof(struct sockaddr_in, sin_zero))
		text = endpoint_of_host(AF_INET, &copy.in.sin_addr, copy.in.sin_port);
	if (copy.in.sin_family == AF_INET6 && known >= offsetof(struct sockaddr_in6, sin6_scope_id))
		text = endpoint_of_host(AF_INET6, &copy.in6.sin6_addr, copy.in6.sin6_port);
	if (copy.in.sin_family == AF_UNIX)
		text = unix_text(copy.un.sun_path, known - sizeof(sa_family_t), known == size);
	if (text && exact && endpoint_is_wildcard(text)) {
		free(text);
		return NULL;
	}
	return text;
}

bool endpoint_is_wildcard(const char *text)
{
	return !strncmp(text, "0.0.0.0:", strlen("0.0.0.0:")) ||
	       !strncmp(text, "[::]:", strlen("[::]:"));
}
