/* IP packets in a capture file, made up around the bytes that a socket carried. */
#pragma once

#include <stdbool.h>

#include "base/span.h"
#include "base/text.h"

/* It has no padding, so it can be a key. */
struct packet_end {
	uint8_t host[16]; /* an IPv4 address as IPv6 maps it */
	uint16_t port;
};

struct packet {
	uint64_t wall_ns;
	struct packet_end from, to;
	bool is_tcp;
	uint8_t flags; /* TH_SYN and the like */
	uint32_t sequence, acknowledged;
	size_t size;	   /* of the payload; at most PACKET_PAYLOAD_MAX */
	struct span bytes; /* as much of it as is known */
};

#define PACKET_PAYLOAD_MAX 65495
#define DATAGRAM_MAX 65507

/* Reads "10.0.0.1:80" or "[::1]:80". Accepts NULL. */
bool packet_end_parse(struct packet_end *end, const char *text);
bool packet_end_is_v4(const struct packet_end *end);
void packets_begin(struct text *out);
void packet_put(struct text *out, const struct packet *packet);
