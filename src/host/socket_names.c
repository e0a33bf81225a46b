#include "host/socket_names.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "model/endpoint.h"

#define COLUMNS_MAX 10

/* Splits off up to count words; the last takes the rest of the line. */
static size_t split(char *line, char **words, size_t count)
{
	size_t found = 0;

	while (found < count && *(line += strspn(line, " "))) {
		words[found++] = line;
		line += strcspn(line, " ");
		if (*line && found < count)
			*line++ = '\0';
	}
	return found;
}

/* /proc shows an address as its 32-bit words in hex, a colon and the port. */
static char *parse_endpoint(const char *word)
{
	const char *colon = strchrnul(word, ':');
	size_t digits = (size_t)(colon - word);
	uint32_t host[4] = {0};

	if (!*colon || (digits != 8 && digits != 32))
		return NULL;
	for (size_t i = 0; i < digits / 8; i++) {
		char part[9] = {0};

		memcpy(part, word + 8 * i, 8);
		host[i] = (uint32_t)strtoul(part, NULL, 16);
	}
	in_port_t port = htons((uint16_t)strtoul(colon + 1, NULL, 16));
	struct sockaddr_in in = {.sin_family = AF_INET, .sin_port = port, .sin_addr = {host[0]}};
	struct sockaddr_in6 in6 = {.sin6_family = AF_INET6, .sin6_port = port};

	memcpy(&in6.sin6_addr, host, sizeof(host));
	struct span span = digits == 8 ? (struct span){(const uint8_t *)&in, sizeof(in)}
				       : (struct span){(const uint8_t *)&in6, sizeof(in6)};

	return endpoint_text(span, span.size, false);
}

static void name_internet(struct map *names, const char *protocol, char *line)
{
	enum {
		LOCAL = 1,
		PEER = 2,
		INODE = 9
	};
	char *words[COLUMNS_MAX];

	if (split(line, words, INODE + 1) <= INODE)
		return;
	struct text *name = map_get(names, strtoull(words[INODE], NULL, 10));

	if (!name || name->len)
		return;
	char *local = parse_endpoint(words[LOCAL]);
	char *peer = parse_endpoint(words[PEER]);

	if (local)
		text_printf(name, "%s:[%s%s%s]", protocol, local, peer ? "->" : "",
			    peer ? peer : "");
	free(local);
	free(peer);
}

/* Asks sock_diag, which knows only systrail's own network namespace. Returns 0 if it cannot say. */
static uint32_t unix_peer(uint32_t inode)
{
	struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} request = {
		{.nlmsg_len = sizeof(request),
		 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
		 .nlmsg_flags = NLM_F_REQUEST},
		{.sdiag_family = AF_UNIX,
		 .udiag_states = UINT32_MAX,
		 .udiag_ino = inode,
		 .udiag_show = UDIAG_SHOW_PEER,
		 .udiag_cookie = {UINT32_MAX, UINT32_MAX}},
	};
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct rtattr attribute;
		uint32_t peer;
	} reply = {0};
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

	if (fd < 0)
		return 0;
	bool answered = send(fd, &request, sizeof(request), 0) == sizeof(request) &&
			recv(fd, &reply, sizeof(reply), MSG_DONTWAIT) == sizeof(reply) &&
			reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY &&
			reply.attribute.rta_type == UNIX_DIAG_PEER;

	close(fd);
	return answered ? reply.peer : 0;
}

static void put_unix_path(struct text *name, const char *path)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	size_t size = strnlen(path, sizeof(address.sun_path));

	memcpy(address.sun_path, path, size);
	if (path[0] == '@')
		address.sun_path[0] = '\0';
	char *text = endpoint_text((struct span){(const uint8_t *)&address, sizeof(address)},
				   sizeof(sa_family_t) + size, false);

	if (text)
		text_printf(name, ",%s", text);
	free(text);
}

static void name_unix(struct map *names, const char *protocol, char *line)
{
	enum {
		TYPE = 4,
		INODE = 6,
		PATH = 7
	};
	char *words[COLUMNS_MAX];
	size_t count = split(line, words, PATH + 1);

	if (count <= INODE)
		return;
	uint32_t inode = (uint32_t)strtoul(words[INODE], NULL, 10);
	struct text *name = map_get(names, inode);

	if (!name || name->len)
		return;
	uint32_t peer = unix_peer(inode);
	bool stream = strtoul(words[TYPE], NULL, 16) == SOCK_STREAM;

	text_printf(name, "%s%s:[%u", protocol, stream ? "-STREAM" : "", inode);
	if (peer)
		text_printf(name, "->%u", peer);
	if (count > PATH)
		put_unix_path(name, words[PATH]);
	text_char(name, ']');
}

void socket_names_find(struct map *names, pid_t tid)
{
	static const struct {
		const char *file;
		const char *protocol;
		void (*parse)(struct map *names, const char *protocol, char *line);
	} tables[] = {
		{"unix", "UNIX", name_unix},	  {"tcp", "TCP", name_internet},
		{"tcp6", "TCPv6", name_internet}, {"udp", "UDP", name_internet},
		{"udp6", "UDPv6", name_internet},
	};
	struct text contents = {0};

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		const struct text *name;
		size_t cursor = 0;

		while ((name = map_next(names, &cursor)) && name->len)
			continue;
		if (!name)
			break;
		if (!file_read(&contents, "/proc/%d/net/%s", tid, tables[i].file))
			continue;
		for (char *rest = text_string(&contents); rest;)
			tables[i].parse(names, tables[i].protocol, strsep(&rest, "\n"));
	}
	text_free(&contents);
}
