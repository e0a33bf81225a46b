#include "host/port_holders.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "host/proc.h"
#include "host/socket_names.h"
#include "model/endpoint.h"

#define SOCKET_LINK "socket:["
/* "TCP" and "TCPv6" share their ports. */
#define PROTOCOL_STEM 3

struct port_search {
	pid_t tid;
	const char *protocol, *address;
	struct socket_names names;
	struct text name;
};

/* A socket that has a peer is a connection, which names no listener. */
static bool is_holder(struct port_search *search, uint64_t inode)
{
	search->name.len = 0;
	if (!socket_names_put(&search->names, search->tid, inode, &search->name))
		return false;
	char *name = text_string(&search->name);
	char *local = strstr(name, ":[");

	if (!local || strncmp(name, search->protocol, PROTOCOL_STEM) != 0 || strstr(name, "->"))
		return false;
	name[--search->name.len] = '\0';
	memmove(name, local + 2, strlen(local + 2) + 1);
	const char *port = strrchr(name, ':');

	return port && !strcmp(port, strrchr(search->address, ':')) &&
	       (!strcmp(name, search->address) || endpoint_is_wildcard(name) ||
		endpoint_is_wildcard(search->address));
}

static bool holds(struct port_search *search, pid_t pid)
{
	char link[64];
	bool found = false;

	snprintf(link, sizeof(link), "/proc/%d/fd", pid);
	DIR *folder = opendir(link);

	for (struct dirent *entry; folder && !found && (entry = readdir(folder));) {
		ssize_t size = readlinkat(dirfd(folder), entry->d_name, link, sizeof(link) - 1);

		link[size > 0 ? size : 0] = '\0';
		found = !strncmp(link, SOCKET_LINK, strlen(SOCKET_LINK)) &&
			is_holder(search, strtoull(link + strlen(SOCKET_LINK), NULL, 10));
	}
	if (folder)
		closedir(folder);
	return found;
}

bool port_holder_put(struct text *out, pid_t tid, const char *protocol, const char *address)
{
	struct port_search search = {tid, protocol, .address = address};
	struct ids all = {0};
	bool found = false;
	char comm[16];

	if (strchr(address, ':'))
		proc_list(&all, 0);
	for (size_t i = 0; i < all.count && !found; i++) {
		found = holds(&search, all.items[i]) && proc_name(all.items[i], comm, sizeof(comm));
		if (found) {
			text_printf(out, "%s is held by process %d, ", search.name.data,
				    all.items[i]);
			escape_name(out, comm);
		}
	}
	free(all.items);
	socket_names_free(&search.names);
	text_free(&search.name);
	return found;
}
