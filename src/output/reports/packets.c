#include "output/reports/packets.h"

#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"

/* Of the pcap format: times in nanoseconds, and packets that begin with their IP header. */
#define FILE_MAGIC 0xa1b23c4d
#define LINK_TYPE_RAW 101
#define PACKET_MAX 262144
#define V4_OFFSET 12
#define HOPS 64

static const uint8_t v4_prefix[V4_OFFSET] = {[10] = 0xff, 0xff};

bool packet_end_parse(struct packet_end *end, const char *text)
{
	const char *colon = text ? strrchr(text, ':') : NULL;

	if (!colon || colon - text < 2)
		return false;
	size_t is_v6 = *text == '[';
	char *host = xmemdup(text + is_v6, (size_t)(colon - text) - 2 * is_v6);
	struct packet_end read = {.port = (uint16_t)strtoul(colon + 1, NULL, 10)};

	memcpy(read.host, v4_prefix, sizeof(v4_prefix));
	bool ok = inet_pton(is_v6 ? AF_INET6 : AF_INET, host,
			    read.host + (is_v6 ? 0 : V4_OFFSET)) == 1;

	free(host);
	*end = ok ? read : *end;
	return ok;
}

bool packet_end_is_v4(const struct packet_end *end)
{
	return !memcmp(end->host, v4_prefix, sizeof(v4_prefix));
}

void packets_begin(struct text *out)
{
	const struct {
		uint32_t magic;
		uint16_t major, minor;
		uint32_t unused[2], packet_max, link_type;
	} header = {FILE_MAGIC, 2, 4, {0}, PACKET_MAX, LINK_TYPE_RAW};

	text_add(out, &header, sizeof(header));
}

static void put_v4(struct text *out, const struct packet *packet, size_t size, uint8_t protocol)
{
	struct iphdr header = {.ihl = sizeof(header) / 4,
			       .version = 4,
			       .tot_len = htons((uint16_t)(sizeof(header) + size)),
			       .ttl = HOPS,
			       .protocol = protocol};
	uint16_t words[sizeof(header) / 2];
	uint32_t sum = 0;

	memcpy(&header.saddr, packet->from.host + V4_OFFSET, sizeof(header.saddr));
	memcpy(&header.daddr, packet->to.host + V4_OFFSET, sizeof(header.daddr));
	memcpy(words, &header, sizeof(words));
	for (size_t i = 0; i < COUNT_OF(words); i++)
		sum += words[i];
	header.check = (uint16_t) ~(sum % UINT16_MAX);
	text_add(out, &header, sizeof(header));
}

static void put_v6(struct text *out, const struct packet *packet, size_t size, uint8_t protocol)
{
	struct ip6_hdr header = {0};

	header.ip6_vfc = 6 << 4;
	header.ip6_plen = htons((uint16_t)size);
	header.ip6_nxt = protocol;
	header.ip6_hlim = HOPS;
	memcpy(&header.ip6_src, packet->from.host, sizeof(header.ip6_src));
	memcpy(&header.ip6_dst, packet->to.host, sizeof(header.ip6_dst));
	text_add(out, &header, sizeof(header));
}

void packet_put(struct text *out, const struct packet *packet)
{
	bool is_v4 = packet_end_is_v4(&packet->from) && packet_end_is_v4(&packet->to);
	struct tcphdr tcp = {0};
	struct udphdr udp = {0};
	size_t inner = packet->is_tcp ? sizeof(tcp) : sizeof(udp);
	size_t headers = inner + (is_v4 ? sizeof(struct iphdr) : sizeof(struct ip6_hdr));
	const uint32_t record[] = {
		(uint32_t)(packet->wall_ns / NS_PER_SEC), (uint32_t)(packet->wall_ns % NS_PER_SEC),
		(uint32_t)(headers + packet->bytes.size), (uint32_t)(headers + packet->size)};

	tcp.th_sport = udp.uh_sport = htons(packet->from.port);
	tcp.th_dport = udp.uh_dport = htons(packet->to.port);
	tcp.th_seq = htonl(packet->sequence);
	tcp.th_ack = htonl(packet->acknowledged);
	tcp.th_off = sizeof(tcp) / 4;
	tcp.th_flags = packet->flags;
	tcp.th_win = UINT16_MAX;
	udp.uh_ulen = htons((uint16_t)(inner + packet->size));
	text_add(out, record, sizeof(record));
	(is_v4 ? put_v4 : put_v6)(out, packet, inner + packet->size,
				  packet->is_tcp ? IPPROTO_TCP : IPPROTO_UDP);
	text_add(out, packet->is_tcp ? (const void *)&tcp : &udp, inner);
	text_add(out, packet->bytes.data, packet->bytes.size);
}
