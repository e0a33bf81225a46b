/* What each family of socket address holds after its sa_family. */
#pragma once

#include "syscalls/net/values.h"

/* The bytes are aligned, and padded with zeros to the size of a sockaddr_storage. */
typedef void address_printer(struct view *view, const void *bytes, size_t size);

struct address_form {
	int family;
	uint16_t least;		     /* a shorter address prints as bytes */
	uint16_t most;		     /* and so does a longer one, unless this is 0 */
	const struct object *object; /* the members to print, if there is no function */
	address_printer *print;
};

/* The first form that suits an address of this size, or NULL. */
const struct address_form *address_form(int family, size_t size);

/* The members of a sockaddr_in and of a sockaddr_in6, likewise. */
address_printer print_ipv4_address, print_ipv6_address;
