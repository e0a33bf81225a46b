/* What differs between netlink's protocols: the types of their messages, and what those hold. */
#pragma once

#include "syscalls/netlink/attributes.h"

/* What a message asks for, which gives the upper half of its flags their meaning. */
enum netlink_verb {
	VERB_OTHER,
	VERB_NEW,
	VERB_DELETE,
	VERB_GET,
};

/* What decides how the body of a message is decoded. */
struct message_start {
	uint16_t type;
	uint16_t flags;
	uint8_t family; /* the body's first byte */
	uint64_t size;	/* of the body */
};

struct netlink_protocol {
	const struct constants *types;
	/* Any of these may be NULL. This one is in place of types. */
	void (*print_type)(struct view *view, uint16_t type);
	/* Without it, a type's name tells: it has NEW, DEL or GET in it. */
	enum netlink_verb (*verb)(uint16_t type);
	/* How to decode what follows the header. May return NULL. */
	const struct payload *(*body)(struct message_start start);
};

extern const struct netlink_protocol route_protocol, sock_diag_protocol, netfilter_protocol,
	audit_protocol, generic_protocol, xfrm_protocol, selinux_protocol, crypto_protocol;

/* The verb in the name that a table has for a type. */
enum netlink_verb verb_by_name(const struct constants *types, uint16_t type);
/* For a body of which only the address family is understood. */
extern const struct payload unknown_body;
