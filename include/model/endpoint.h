/* Sockets and their ends, as -yy names them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/span.h"

/* "TCP", "UDPv6", "UNIX-STREAM" and so on, from the arguments of socket(); or NULL. */
const char *endpoint_protocol(int domain, int type, int protocol);
/* The one of those that a text such as "TCP:[10.0.0.1:22]" starts with, or NULL. */
const char *endpoint_protocol_of(const char *text);

/*
 * "10.0.0.1:22", "[::1]:22" or a quoted path, to be freed, for a sockaddr of size bytes. NULL if
 * too little was captured, if the kernel is to choose the port, or for a wildcard when exact.
 */
char *endpoint_text(struct span address, size_t size, bool exact);
/* The same for an IPv4 or IPv6 address, with a port in the network's byte order. */
char *endpoint_of_host(int family, const void *host, uint16_t port);
/* Whether a text from endpoint_text() stands for any address of the machine. */
bool endpoint_is_wildcard(const char *text);
