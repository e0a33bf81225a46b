#include "host/socket_names.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "model/endpoint.h"

#define COLUMNS_MAX 10
#define UNIX_INODE 6
#define INTERNET_INODE 9
#define REPLY_BYTES 32768

/* Splits off up to count words; the last takes the rest of the line. */
static void split(char *line, char **words, size_t count)
{
	size_t found = 0;

	while (found < count && *(line += strspn(line, " "))) {
		words[found++] = line;
		line += strcspn(line, " ");
		if (*line && found < count)
			*line++ = '\0';
	}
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

static uint64_t port_in(const char *endpoint)
{
	const char *colon = strchr(endpoint, ':');

	return colon ? strtoull(colon + 1, NULL, 16) : 0;
}

static void name_internet(struct socket_names *names, const char *protocol, char **words,
			  struct text *name)
{
	enum {
		LOCAL = 1,
		PEER = 2
	};
	char *local = parse_endpoint(words[LOCAL]);
	char *peer = parse_endpoint(words[PEER]);

	if (peer && *protocol == 'T' && map_get(&names->listening, port_in(words[LOCAL])))
		map_put(&names->accepted, strtoull(words[INTERNET_INODE], NULL, 10), names);
	if (local)
		text_printf(name, "%s:[%s%s%s]", protocol, local, peer ? "->" : "",
			    peer ? peer : "");
	free(local);
	free(peer);
}

/* Appends the two inodes of each connected socket in a reply. False once the list has ended. */
static bool take_pairs(struct text *pairs, const struct nlmsghdr *header, ssize_t size)
{
	struct {
		struct unix_diag_msg body;
		struct rtattr attribute;
		uint32_t peer;
	} reply;

	for (; NLMSG_OK(header, size); header = NLMSG_NEXT(header, size)) {
		if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY)
			return false;
		if (header->nlmsg_len < NLMSG_LENGTH(sizeof(reply)))
			continue;
		memcpy(&reply, NLMSG_DATA(header), sizeof(reply));
		if (reply.attribute.rta_type == UNIX_DIAG_PEER)
			text_add(pairs, (uint32_t[]){reply.body.udiag_ino, reply.peer},
				 2 * sizeof(uint32_t));
	}
	return true;
}

/*
 * Asks sock_diag, which knows only systrail's own network namespace. To find one socket the kernel
 * goes through them all, so all are asked for at once.
 */
static void read_unix_peers(struct socket_names *names)
{
	struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} request = {
		{.nlmsg_len = sizeof(request),
		 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
		 .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
		{.sdiag_family = AF_UNIX,
		 .udiag_states = UINT32_MAX,
		 .udiag_show = UDIAG_SHOW_PEER},
	};
	struct nlmsghdr replies[REPLY_BYTES / sizeof(struct nlmsghdr)];
	int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

	text_string(&names->pairs);
	if (fd < 0)
		return;
	ssize_t size = send(fd, &request, sizeof(request), 0);

	while (size > 0 && (size = recv(fd, replies, sizeof(replies), MSG_DONTWAIT)) > 0 &&
	       take_pairs(&names->pairs, replies, size))
		continue;
	close(fd);
	uint32_t *inodes = (void *)names->pairs.data;

	for (size_t i = 0; i < names->pairs.len / sizeof(*inodes); i += 2)
		map_put(&names->peers, inodes[i], &inodes[i + 1]);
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

static void name_unix(struct socket_names *names, const char *protocol, char **words,
		      struct text *name)
{
	enum {
		TYPE = 4,
		PATH = 7
	};
	uint32_t inode = (uint32_t)strtoul(words[UNIX_INODE], NULL, 10);
	bool stream = strtoul(words[TYPE], NULL, 16) == SOCK_STREAM;

	if (!names->pairs.data)
		read_unix_peers(names);
	const uint32_t *peer = map_get(&names->peers, inode);

	text_printf(name, "%s%s:[%u", protocol, stream ? "-STREAM" : "", inode);
	if (peer && *peer)
		text_printf(name, "->%u", *peer);
	if (words[PATH])
		put_unix_path(name, words[PATH]);
	text_char(name, ']');
}

static const struct table_kind {
	const char *file;
	const char *protocol;
	size_t inode_column;
	size_t columns;
	void (*put)(struct socket_names *names, const char *protocol, char **words,
		    struct text *name);
} kinds[SOCKET_TABLES] = {
	{"unix", "UNIX", UNIX_INODE, UNIX_INODE + 2, name_unix},
	{"tcp", "TCP", INTERNET_INODE, COLUMNS_MAX, name_internet},
	{"tcp6", "TCPv6", INTERNET_INODE, COLUMNS_MAX, name_internet},
	{"udp", "UDP", INTERNET_INODE, COLUMNS_MAX, name_internet},
	{"udp6", "UDPv6", INTERNET_INODE, COLUMNS_MAX, name_internet},
};

/* The line begins "0: 0100007F:1F90 00000000:0000 0A". */
static void see_if_listening(struct socket_names *names, const char *line)
{
	const char *local = strstr(line, ": ");

	if (local && strstr(local, ":0000 0A "))
		map_put(&names->listening, port_in(local + 1), names);
}

static void read_table(struct socket_names *names, struct socket_table *table,
		       const struct table_kind *kind, pid_t tid)
{
	/* If the process has just ended, the next one in the namespace tries again. */
	if (!file_read(&table->contents, "/proc/%d/net/%s", tid, kind->file)) {
		text_free(&table->contents);
		return;
	}
	for (char *rest = table->contents.data, *line; (line = strsep(&rest, "\n"));) {
		const char *at = line + strspn(line, " ");

		for (size_t column = 0; column < kind->inode_column; column++) {
			at += strcspn(at, " ");
			at += strspn(at, " ");
		}
		uint64_t inode = strtoull(at, NULL, 10);

		if (*kind->protocol == 'T')
			see_if_listening(names, line);
		if (inode && !map_get(&table->lines, inode))
			map_put(&table->lines, inode, line);
	}
}

static void enter_network(struct socket_names *names, pid_t tid)
{
	char *path = xasprintf("/proc/%d/ns/net", tid);
	struct stat network;

	if (stat(path, &network))
		network.st_ino = 0;
	if (network.st_ino != names->network)
		socket_names_free(names);
	names->network = network.st_ino;
	names->tid = tid;
	free(path);
}

bool socket_names_put(struct socket_names *names, pid_t tid, uint64_t inode, struct text *out)
{
	size_t before = out->len;

	if (tid != names->tid)
		enter_network(names, tid);
	for (size_t i = 0; i < SOCKET_TABLES; i++) {
		if (!names->tables[i].contents.data)
			read_table(names, &names->tables[i], &kinds[i], tid);
		const char *line = map_get(&names->tables[i].lines, inode);
		char *words[COLUMNS_MAX] = {0};

		if (!line)
			continue;
		char *copy = xstrdup(line);

		split(copy, words, kinds[i].columns);
		kinds[i].put(names, kinds[i].protocol, words, out);
		free(copy);
		break;
	}
	return out->len > before;
}

bool socket_names_is_accepted(const struct socket_names *names, uint64_t inode)
{
	return map_get(&names->accepted, inode);
}

void socket_names_free(struct socket_names *names)
{
	for (size_t i = 0; i < SOCKET_TABLES; i++) {
		text_free(&names->tables[i].contents);
		map_free(&names->tables[i].lines, NULL);
	}
	map_free(&names->listening, NULL);
	map_free(&names->accepted, NULL);
	text_free(&names->pairs);
	map_free(&names->peers, NULL);
	*names = (struct socket_names){0};
}
