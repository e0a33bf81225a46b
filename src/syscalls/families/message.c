/* sendmsg and recvmsg, and their control messages. */
#include <sys/socket.h>

#include "syscalls/families.h"

/* How many buffers, and messages of a batch, the fixed fetches take. */
#define BUFFERS_SENT 4
#define BUFFERS_RECEIVED 2
#define MESSAGES_FOLLOWED 2

static CONSTANTS(control_types, "SCM_", SCM_RIGHTS, SCM_CREDENTIALS, SO_TIMESTAMP_OLD,
		 SO_TIMESTAMPNS_OLD, SO_TIMESTAMPING_OLD);

#define RECORD struct ucred
STRUCT(a_ucred, SIGNED(pid), MEMBER(uid, as_uid), MEMBER(gid, as_uid));
#undef RECORD

static void print_control_data(struct view *view, const struct cmsghdr *header, uint64_t address)
{
	size_t size = header->cmsg_len - sizeof(*header);

	if (header->cmsg_level != SOL_SOCKET) {
		text_hex(view->out, (unsigned)header->cmsg_type);
		return;
	}
	print_choice(view, &control_types, (unsigned)header->cmsg_type);
	if (header->cmsg_type == SCM_RIGHTS && size) {
		put(view, ", cmsg_data=");
		/* A number that has just been received cannot be told from an earlier use of it. */
		print_array(view, view->time == MEMORY_AFTER ? &an_int : &an_fd, address,
			    size / sizeof(int32_t));
	} else if (header->cmsg_type == SCM_CREDENTIALS && size >= a_ucred.size) {
		put(view, ", cmsg_data=");
		print_pointer(view, &a_ucred, address);
	}
}

static void print_controls(struct view *view, uint64_t address, uint64_t size)
{
	struct cmsghdr header;
	uint64_t offset = 0;

	if (size < sizeof(header)) {
		print_address(view, address);
		return;
	}
	if (!view_read(view, address, &header, sizeof(header)))
		return;
	put(view, "[");
	while (offset <= size - sizeof(header)) {
		put(view, offset ? ", " : "");
		if (!view_peek(view, view->time, address + offset, &header, sizeof(header))) {
			put(view, "...");
			break;
		}
		bool sound = header.cmsg_len >= sizeof(header) && header.cmsg_len <= size - offset;

		print_uint(view, "{cmsg_len=", header.cmsg_len);
		put(view, ", cmsg_level=");
		print_choice(view, &socket_levels, (unsigned)header.cmsg_level);
		put(view, ", cmsg_type=");
		header.cmsg_len = sound ? header.cmsg_len : sizeof(header);
		print_control_data(view, &header, address + offset + sizeof(header));
		put(view, "}");
		if (!sound || header.cmsg_len > INT32_MAX)
			break;
		offset += CMSG_ALIGN(header.cmsg_len);
	}
	put(view, "]");
}

/* room is the msg_namelen that went in, and total the bytes that the buffers hold. */
static void print_message(struct view *view, const struct msghdr *message, socklen_t room,
			  uint64_t total)
{
	put(view, "{msg_name=");
	print_sockaddr(view, (uintptr_t)message->msg_name,
		       message->msg_namelen < room ? message->msg_namelen : room);
	print_int(view, ", msg_namelen=", (int)room);
	if (room != message->msg_namelen)
		print_int(view, " => ", (int)message->msg_namelen);
	put(view, ", msg_iov=");
	print_iovecs(view, (uintptr_t)message->msg_iov, message->msg_iovlen, total);
	print_uint(view, ", msg_iovlen=", message->msg_iovlen);
	if (message->msg_controllen) {
		put(view, ", msg_control=");
		print_controls(view, (uintptr_t)message->msg_control, message->msg_controllen);
	}
	print_uint(view, ", msg_controllen=", message->msg_controllen);
	put(view, ", msg_flags=");
	print_flags(view, &message_flags, (unsigned)message->msg_flags);
	put(view, "}");
}

/* The header at address, as the view's side of the call has it. */
static void print_header(struct view *view, uint64_t address, uint64_t total)
{
	struct msghdr before;
	struct msghdr message;

	if (!view_peek(view, MEMORY_BEFORE, address, &before, sizeof(before)))
		print_address(view, address);
	else if (view_read(view, address, &message, sizeof(message)))
		print_message(view, &message, before.msg_namelen, total);
}

SHOW(show_sent)
{
	print_header(view, value, UINT64_MAX);
}

SHOW(show_received)
{
	struct msghdr before;

	if (view_succeeded(view)) {
		print_header(view, value, (uint64_t)view->call->ret);
	} else if (view_peek(view, MEMORY_BEFORE, value, &before, sizeof(before))) {
		print_int(view, "{msg_namelen=", (int)before.msg_namelen);
		put(view, "}");
	} else {
		print_address(view, value);
	}
}

static void print_batch(struct view *view, uint64_t address, uint64_t count, bool received)
{
	uint64_t done = view_succeeded(view) ? (uint64_t)view->call->ret : 0;
	struct mmsghdr entry;
	uint64_t i = 0;

	view->time = received ? MEMORY_AFTER : MEMORY_BEFORE;
	if (!count || !view_peek(view, view->time, address, &entry, sizeof(entry))) {
		print_address(view, address);
		return;
	}
	put(view, "[");
	for (; i < count && view_peek(view, view->time, address, &entry, sizeof(entry)); i++) {
		bool has_length =
			i < done && view_peek(view, MEMORY_AFTER, address, &entry, sizeof(entry));

		put(view, "{msg_hdr=");
		print_header(view, address, received ? entry.msg_len : UINT64_MAX);
		if (has_length)
			print_uint(view, ", msg_len=", entry.msg_len);
		put(view, i + 1 < count ? "}, " : "}");
		address += sizeof(entry);
	}
	put(view, i < count ? "...]" : "]");
}

SHOW(show_sent_batch)
{
	print_batch(view, value, (uint32_t)view->args[2], false);
}

SHOW(show_received_batch)
{
	print_batch(view, value, view_succeeded(view) ? (uint64_t)view->call->ret : 0, true);
}

#define HEADER_MEMBER(name) \
	operand_member(offsetof(struct msghdr, name), sizeof(((struct msghdr *)0)->name))

/* Adds the fetch of one or more headers, and those of all that each points at. */
static void plan_headers(struct plan *plan, struct fetch headers, struct operand total,
			 unsigned buffers)
{
	uint32_t node = plan_add(plan, headers);

	plan->base.when = headers.when;
	plan->base = plan_follow(plan, node, offsetof(struct msghdr, msg_name));
	plan_elements(plan, HEADER_MEMBER(msg_namelen), 1, SOCKADDR_SIZE);
	plan->base = plan_follow(plan, node, offsetof(struct msghdr, msg_iov));
	plan_iovecs(plan, HEADER_MEMBER(msg_iovlen), total, buffers);
	plan->base = plan_follow(plan, node, offsetof(struct msghdr, msg_control));
	plan_elements(plan, HEADER_MEMBER(msg_controllen), 1, FETCH_BYTES_MAX);
}

static struct fetch one_header(const struct plan *plan, enum fetch_when when)
{
	struct fetch header = plan->base;

	header.when = when;
	header.unit = sizeof(struct msghdr);
	header.limit = header.unrolled = 1;
	return header;
}

static struct fetch batch(const struct plan *plan, enum fetch_when when)
{
	struct fetch headers = plan->base;

	headers.when = when;
	headers.count = operand_int(plan, when == FETCH_OUT ? LENGTH_RESULT : 2);
	headers.unit = sizeof(struct mmsghdr);
	headers.limit = FETCH_VECTORS_MAX;
	headers.unrolled = MESSAGES_FOLLOWED;
	return headers;
}

PLAN(plan_sent)
{
	plan_headers(plan, one_header(plan, FETCH_IN), (struct operand){0}, BUFFERS_SENT);
}

PLAN(plan_received)
{
	plan_add(plan, one_header(plan, FETCH_ENTRY));
	plan_headers(plan, one_header(plan, FETCH_OUT), operand_argument(plan, LENGTH_RESULT),
		     BUFFERS_RECEIVED);
}

PLAN(plan_sent_batch)
{
	plan_add(plan, batch(plan, FETCH_OUT));
	plan_headers(plan, batch(plan, FETCH_ENTRY), (struct operand){0}, 1);
}

PLAN(plan_received_batch)
{
	plan_add(plan, batch(plan, FETCH_ENTRY));
	plan_headers(plan, batch(plan, FETCH_OUT),
		     operand_member(offsetof(struct mmsghdr, msg_len), sizeof(uint32_t)), 1);
}

static POINTER_TYPE(as_sent, show_sent, plan_sent);
static POINTER_TYPE(as_received, show_received, plan_received);
static POINTER_TYPE(as_sent_batch, show_sent_batch, plan_sent_batch);
static POINTER_TYPE(as_received_batch, show_received_batch, plan_received_batch);

static const struct row rows[] = {
	CALL(sendmsg, NETWORK, RET_INT, FD(sockfd), ARG(msg, as_sent), FLAGS(flags, message_flags)),
	CALL(recvmsg, NETWORK, RET_INT, FD(sockfd), ARG(msg, as_received, .flow = FLOW_BOTH),
	     FLAGS(flags, message_flags)),
	CALL(sendmmsg, NETWORK, RET_INT, FD(sockfd), ARG(msgvec, as_sent_batch, .flow = FLOW_BOTH),
	     UINT(vlen), FLAGS(flags, message_flags)),
	CALL(recvmmsg, NETWORK, RET_INT, FD(sockfd),
	     ARG(msgvec, as_received_batch, .flow = FLOW_BOTH), UINT(vlen),
	     FLAGS(flags, message_flags), IN(timeout, a_timespec, .flow = FLOW_REWRITTEN)),
	LIKE_BUT(recvmmsg_time64, recvmmsg, WIDE_TIME),
};

FAMILY(message_family, rows);
