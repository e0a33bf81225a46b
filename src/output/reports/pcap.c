/* The targets' socket traffic as a capture file. */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "base/hash.h"
#include "base/map.h"
#include "model/endpoint.h"
#include "output/reports/common.h"
#include "output/reports/kinds.h"
#include "output/reports/packets.h"
#include "output/style_notes.h"
#include "syscalls/print.h"
#include "syscalls/row.h"
#include "syscalls/subjects.h"
#include "syscalls/tls_records.h"
#include "syscalls/transferred.h"

/* From a range that no machine uses. */
#define MADE_UP_CLIENT "240.0.0.1:0"
#define MADE_UP_SERVER "240.0.0.2:0"
#define FIRST_MADE_UP_PORT 49152
#define SEQUENCE_STEP 0x9e3779b9U

/* A connection has two sides, and each may be a traced socket. */
struct connection {
	uint64_t key;
	struct packet_end ends[2];
	uint32_t first_sequence;
	uint64_t written[2]; /* to the file, of what each side has sent */
	bool has_ended[2];
	uint64_t sent[2]; /* as far as a traced sender has got */
	bool was_taken[2];
	unsigned users;
};

struct traced_socket {
	struct description *description;
	struct connection *connection; /* NULL for datagrams */
	int side;
	uint64_t passed[2]; /* the bytes that its calls have moved, by the side that sent them */
	uint16_t made_up_port;
	uint32_t serial;
	bool has_tls; /* its plain text takes the place of its own bytes */
};

struct pcap {
	struct report report;
	struct style style;
	int64_t wall_offset_ns;
	uint64_t now, swept;
	bool has_begun, shows_tls;
	uint32_t made;
	struct map sockets;  /* by the address of the description */
	struct map sessions; /* a made-up description for each of TLS whose socket is not known */
	struct map connections;		      /* the newest for each pair of ends */
	bool sends_datagrams[UINT16_MAX + 1]; /* by port */
	struct text datagram;
};

static void put_segment(struct pcap *pcap, struct connection *connection, int side, uint8_t flags,
			size_t size, struct span bytes)
{
	uint32_t first = connection->first_sequence + 1;

	packet_put(
		&pcap->report.output->text,
		&(struct packet){pcap->now + (uint64_t)pcap->wall_offset_ns, connection->ends[side],
				 connection->ends[!side], true, flags,
				 first + (uint32_t)connection->written[side] - !!(flags & TH_SYN),
				 flags & TH_ACK ? first + (uint32_t)connection->written[!side] : 0,
				 size, bytes});
	connection->written[side] += size;
	output_commit(pcap->report.output);
}

static void put_end(struct pcap *pcap, struct connection *connection, int side)
{
	if (!connection->has_ended[side])
		put_segment(pcap, connection, side, TH_FIN | TH_ACK, 0, (struct span){0});
	connection->has_ended[side] = true;
}

static void put_gap(struct pcap *pcap, struct connection *connection, int side, uint64_t until)
{
	while (connection->written[side] < until)
		put_segment(pcap, connection, side, TH_PUSH | TH_ACK,
			    MIN(until - connection->written[side], PACKET_PAYLOAD_MAX),
			    (struct span){0});
}

/*
 * Where both sides are traced, the same bytes pass twice, and whichever comes first is written.
 * What was not captured as it was sent is then left to the reader.
 */
static void put_stream(struct pcap *pcap, struct traced_socket *socket, int side, uint64_t size,
		       struct span bytes)
{
	struct connection *connection = socket->connection;
	bool has_reader = side == socket->side && connection->users > 1;
	uint64_t start = socket->passed[side];

	socket->passed[side] += size;
	connection->sent[side] = MAX(connection->sent[side], socket->passed[side]);
	if (!has_reader)
		put_gap(pcap, connection, side, start);
	for (uint64_t at; (at = connection->written[side] - start) < bytes.size;) {
		size_t part = MIN(has_reader ? bytes.size - at : size - at, PACKET_PAYLOAD_MAX);

		put_segment(pcap, connection, side, TH_PUSH | TH_ACK, part,
			    (struct span){bytes.data + at, MIN(part, bytes.size - at)});
	}
	if (!has_reader)
		put_gap(pcap, connection, side, start + size);
}

static void join(struct pcap *pcap, struct traced_socket *socket, const struct packet_end ends[2],
		 bool is_server)
{
	int side = memcmp(&ends[0], &ends[1], sizeof(*ends)) > 0;
	struct connection fresh = {.ends = {ends[side], ends[!side]},
				   .first_sequence = ++pcap->made * SEQUENCE_STEP};

	fresh.key = hash_more(HASH_START, fresh.ends, sizeof(fresh.ends));
	struct connection *connection = map_get(&pcap->connections, fresh.key);

	if (!connection || connection->was_taken[side]) {
		connection = xmemdup(&fresh, sizeof(fresh));
		map_put(&pcap->connections, fresh.key, connection);
		put_segment(pcap, connection, side != is_server, TH_SYN, 0, (struct span){0});
		put_segment(pcap, connection, side == is_server, TH_SYN | TH_ACK, 0,
			    (struct span){0});
	}
	connection->was_taken[side] = true;
	connection->users++;
	socket->connection = connection;
	socket->side = side;
}

/* A Unix socket's name may end in a port, as PostgreSQL's does. */
static uint16_t port_in(const char *path)
{
	const char *dot = path ? strrchr(path, '.') : NULL;

	return (dot ? (uint16_t)strtoul(dot + 1, NULL, 10) : 0) ?: 1;
}

/* The socket's own end, and its peer. */
static void find_ends(const struct traced_socket *socket, const struct call *call,
		      struct packet_end ends[2])
{
	char *names[] = {subject_local(call), subject_peer(call)};
	bool is_server = socket->description->accepted;

	for (int i = 0; i < 2; i++) {
		if (!packet_end_parse(&ends[i], names[i])) {
			packet_end_parse(&ends[i],
					 i == is_server ? MADE_UP_CLIENT : MADE_UP_SERVER);
			ends[i].port = i == is_server ? socket->made_up_port : port_in(names[i]);
		}
	}
	free(names[0]);
	free(names[1]);
}

static void release(struct pcap *pcap, struct traced_socket *socket)
{
	struct connection *connection = socket->connection;

	if (connection && !--connection->users) {
		if (map_get(&pcap->connections, connection->key) == connection)
			map_remove(&pcap->connections, connection->key);
		free(connection);
	}
	map_remove(&pcap->sockets, (uintptr_t)socket->description);
	description_release(socket->description);
	free(socket);
}

static int by_serial(const void *left, const void *right)
{
	return descending((*(const struct traced_socket *const *)right)->serial,
			  (*(const struct traced_socket *const *)left)->serial);
}

/* A socket is closed once no table of descriptors has it any more. */
static void release_sockets(struct pcap *pcap, bool all)
{
	void **gone = NULL;
	size_t count = 0;
	size_t cursor = 0;

	for (struct traced_socket *socket; (socket = map_next(&pcap->sockets, &cursor));)
		if (all || socket->description->references == 1)
			ARRAY_PUSH(gone, count, socket);
	if (count)
		qsort(gone, count, sizeof(*gone), by_serial);
	for (size_t i = 0; i < count; i++) {
		struct traced_socket *socket = gone[i];

		for (int side = 0; socket->connection && socket->connection->users == 1 && side < 2;
		     side++)
			put_gap(pcap, socket->connection, side, socket->connection->sent[side]);
		/* The other side may yet read what this one has not been seen to send. */
		if (!all && socket->connection && socket->connection->users == 1)
			put_end(pcap, socket->connection, socket->side);
		release(pcap, socket);
	}
	free(gone);
}

/* NULL unless the descriptor is a socket of TCP, UDP or Unix. */
static struct traced_socket *socket_of(struct pcap *pcap, const struct call *call,
				       struct description *description)
{
	struct traced_socket *socket = map_get(&pcap->sockets, (uintptr_t)description);
	struct packet_end ends[2];

	if (socket || !description || *description->name == '/')
		return socket;
	const char *protocol = description->protocol ?: endpoint_protocol_of(description->ends ?: description->detail ?: "");

	if (!protocol || (strncmp(protocol, "TCP", 3) != 0 && *protocol != 'U'))
		return NULL;
	socket = xcalloc(1, sizeof(*socket));
	socket->description = description_hold(description);
	socket->made_up_port =
		(uint16_t)(FIRST_MADE_UP_PORT + ++pcap->made % (UINT16_MAX - FIRST_MADE_UP_PORT));
	socket->serial = pcap->made;
	map_put(&pcap->sockets, (uintptr_t)description, socket);
	if (strncmp(protocol, "UDP", 3) != 0) {
		find_ends(socket, call, ends);
		join(pcap, socket, ends, description->accepted);
	}
	return socket;
}

struct passage {
	struct pcap *pcap;
	struct traced_socket *socket;
	const struct call *call;
	bool reads;
	uint64_t left; /* of the bytes that the call moved */
	uint64_t datagram_size;
};

/* One between two traced sockets is written as it is sent. */
static void put_datagram(struct passage *passage)
{
	struct pcap *pcap = passage->pcap;
	struct packet_end ends[2];
	size_t size = MIN(passage->datagram_size, DATAGRAM_MAX);

	if (!size)
		return;
	find_ends(passage->socket, passage->call, ends);
	bool is_local = packet_end_is_v4(&ends[1])
				? ends[1].host[12] == 127
				: !memcmp(ends[1].host, &in6addr_loopback, sizeof(ends[1].host));

	pcap->sends_datagrams[ends[0].port] |= !passage->reads;
	if (!passage->reads || !is_local || !pcap->sends_datagrams[ends[1].port])
		packet_put(&pcap->report.output->text,
			   &(struct packet){pcap->now + (uint64_t)pcap->wall_offset_ns,
					    ends[passage->reads], ends[!passage->reads],
					    .size = size,
					    .bytes = {(const uint8_t *)pcap->datagram.data,
						      MIN(size, pcap->datagram.len)}});
	pcap->datagram.len = passage->datagram_size = 0;
	output_commit(pcap->report.output);
}

/* TLS begins with a socket's first bytes, or later with a handshake. */
static bool is_cipher_text(const struct passage *passage, struct span bytes)
{
	struct traced_socket *socket = passage->socket;
	enum tls_record record = tls_record_at(bytes);

	socket->has_tls |=
		passage->pcap->shows_tls && (socket->description->tls_session ||
					     (record && !socket->passed[0] && !socket->passed[1]) ||
					     record == TLS_RECORD_HANDSHAKE);
	return socket->has_tls;
}

static void take_part(void *context, const struct dump_part *part)
{
	struct passage *passage = context;
	struct traced_socket *socket = passage->socket;
	uint64_t size = MIN(part->size, passage->left);
	struct span bytes = {part->bytes.data, MIN(part->bytes.size, size)};

	if (part->kind == DUMP_MESSAGE) {
		put_datagram(passage);
		passage->left = UINT64_MAX;
		return;
	}
	passage->left -= size;
	if (socket->connection && !passage->call->tls.is_known && is_cipher_text(passage, bytes))
		return;
	if (socket->connection) {
		put_stream(passage->pcap, socket, socket->side != passage->reads, size, bytes);
		return;
	}
	if (passage->pcap->datagram.len == passage->datagram_size)
		text_add(&passage->pcap->datagram, bytes.data, bytes.size);
	passage->datagram_size += size;
}

static void pass(struct pcap *pcap, const struct call *call, uint64_t fd, bool reads)
{
	struct passage passage = {pcap,
				  socket_of(pcap, call, descriptors_before(call, (int)fd)),
				  call,
				  reads,
				  (uint64_t)call->ret,
				  0};
	const struct syscall *syscall = syscall_counterpart(call->inner ?: call->syscall);

	if (!passage.socket || (reads && syscall_classes(syscall) & NETWORK &&
				subject_argument(call, "flags", 0) & (MSG_PEEK | MSG_ERRQUEUE)))
		return;
	if (reads && !call->ret && passage.socket->connection && !passage.socket->has_tls &&
	    subject_argument(call, "count", subject_argument(call, "len", 1)))
		put_end(pcap, passage.socket->connection, !passage.socket->side);
	dump_visit(call, &pcap->style, take_part, &passage);
	if (!syscall_is_among(syscall, "sendmmsg recvmmsg recvmmsg_time64"))
		take_part(&passage, &(struct dump_part){.size = passage.left});
	put_datagram(&passage);
}

static struct description *carrier_of(struct pcap *pcap, const struct call *call)
{
	uint64_t key = hash_more(call->tls.session, &call->task->pid, sizeof(call->task->pid));
	struct description *made_up = map_get(&pcap->sessions, key);

	if (call->tls.fd >= 0)
		return descriptors_before(call, call->tls.fd);
	if (!made_up) {
		map_put(&pcap->sessions, key, made_up = description_create(xstrdup("socket")));
		made_up->protocol = "TCP";
	}
	return made_up;
}

static void pass_plain_text(struct pcap *pcap, const struct call *call)
{
	pcap->now = MAX(pcap->now, call->finish);
	struct passage passage = {pcap,
				  socket_of(pcap, call, carrier_of(pcap, call)),
				  call,
				  call->tls.reads,
				  (uint64_t)call->ret,
				  0};

	if (!passage.socket || !passage.socket->connection)
		return;
	passage.socket->has_tls = true;
	dump_visit(call, &pcap->style, take_part, &passage);
	take_part(&passage, &(struct dump_part){.size = passage.left});
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct pcap *pcap = (struct pcap *)sink;

	if (call->tls.is_known && call->tls.has_result && call->ret > 0)
		pass_plain_text(pcap, call);
	if (!subjects_known(call) || call->end != CALL_RETURNED || call->error)
		return;
	const struct syscall *syscall = syscall_counterpart(call->inner ?: call->syscall);

	pcap->now = MAX(pcap->now, call->finish);
	if (syscall_is_among(syscall, "read readv preadv2 pread64 recv recvfrom recvmsg recvmmsg "
				      "recvmmsg_time64 splice"))
		pass(pcap, call, call->args[0], true);
	if (syscall_is_among(syscall, "write writev pwritev2 pwrite64 send sendto sendmsg sendmmsg "
				      "sendfile sendfile64"))
		pass(pcap, call, call->args[0], false);
	else if (syscall_is_among(syscall, "splice"))
		pass(pcap, call, call->args[2], false);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	struct pcap *pcap = (struct pcap *)sink;

	if (!pcap->has_begun)
		packets_begin(&pcap->report.output->text);
	pcap->has_begun = true;
	pcap->wall_offset_ns = start->wall_offset_ns;
	pcap->now = time;
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct note_switch change;

	if (switch_read(type, payload, size, &change) && change.kind == SWITCH_TLS)
		((struct pcap *)sink)->shows_tls = change.value;
}

/* Nobody knows how many bytes passed meanwhile, so each connection begins anew. */
static void on_lost(struct sink *sink, const struct lost_event *event)
{
	if (event->kind == LOST_RECORDS && !event->probe)
		release_sockets((struct pcap *)sink, true);
}

static void on_tick(struct sink *sink, uint64_t time)
{
	struct pcap *pcap = (struct pcap *)sink;

	(void)time;
	if (pcap->swept != pcap->now)
		release_sockets(pcap, false);
	pcap->swept = pcap->now;
}

static void on_finish(struct sink *sink, uint64_t time)
{
	(void)time;
	release_sockets((struct pcap *)sink, false);
	release_sockets((struct pcap *)sink, true);
}

static void release_description(void *description)
{
	description_release(description);
}

static void on_destroy(struct sink *sink)
{
	struct pcap *pcap = (struct pcap *)sink;

	map_free(&pcap->sockets, NULL);
	map_free(&pcap->sessions, release_description);
	map_free(&pcap->connections, NULL);
	text_free(&pcap->datagram);
	free(pcap);
}

struct sink *packet_report_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.leave = on_leave,
		.note = on_note,
		.lost = on_lost,
		.tick = on_tick,
		.finish = on_finish,
		.destroy = on_destroy,
	};
	struct pcap *pcap = report_alloc(sizeof(*pcap), &ops, config, output);

	style_init(&pcap->style);
	pcap->style.dumped_reads.inverted = pcap->style.dumped_writes.inverted = true;
	return &pcap->report.sink;
}
