#include "output/reports/peers.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "model/endpoint.h"

static bool is_path(const char *end)
{
	return *end == '"' || *end == '@';
}

static long port_of(const char *end)
{
	const char *colon = strrchr(end, ':');

	return colon ? strtol(colon + 1, NULL, 10) : 0;
}

/* way is "to", "from", or "with" if it is not known who called. */
static void put_peer(struct text *out, const char *protocol, const char *peer, const char *way)
{
	bool is_client = !strcmp(way, "from");
	const char *colon = is_client && !is_path(peer) ? strrchr(peer, ':') : NULL;

	text_printf(out, "%s %s ", protocol, way);
	text_add(out, peer, colon ? (size_t)(colon - peer) : strlen(peer));
}

/* /proc gives "TCP:[LOCAL->PEER]" or "UNIX:[INODE->INODE,PATH]". */
static void put_found(struct text *out, const char *protocol, const char *detail, bool accepted)
{
	const char *ends = detail + strlen(protocol);

	if (strlen(ends) < strlen(":[]"))
		return;
	char *local = xmemdup(ends + strlen(":["), strlen(ends) - strlen(":[]"));
	char *path = strchr(local, ',');
	char *arrow = strstr(local, "->");

	if (arrow && path && arrow < path) {
		text_printf(out, "%s clients of %s", protocol, path + 1);
	} else if (arrow && !path && port_of(arrow)) {
		const char *other_way = strncmp(protocol, "TCP", strlen("TCP")) ? "to" : "with";

		put_peer(out, protocol, arrow + strlen("->"), accepted ? "from" : other_way);
	}
	free(local);
}

const char *peers_argument_name(const struct call *call, unsigned index, struct text *scratch)
{
	const char *name = descriptors_argument_path(call, index);
	const struct description *file =
		name && *name != '/' ? descriptors_before(call, (int)call->args[index]) : NULL;

	scratch->len = 0;
	if (!file)
		return name;
	if (file->protocol && file->peer)
		put_peer(scratch, file->protocol, file->peer, file->accepted ? "from" : "to");
	else if (file->protocol && file->accepted)
		text_printf(scratch, "%s clients%s%s", file->protocol, file->local ? " of " : "",
			    file->local ? file->local : "");
	else if (file->detail && endpoint_protocol_of(file->detail))
		put_found(scratch, endpoint_protocol_of(file->detail), file->detail,
			  file->accepted);
	return scratch->len ? text_string(scratch) : name;
}
