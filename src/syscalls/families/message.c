/* sendmsg and recvmsg, alone and in batches. */
#include <sys/param.h>
#include <sys/socket.h>

#include "syscalls/families.h"
#include "syscalls/net/control_messages.h"
#include "syscalls/net/sockaddr.h"
#include "syscalls/netlink/messages.h"

/* How many buffers, and messages of a batch, the fixed fetches take. */
#define BUFFERS_SENT 4
#define BUFFERS_RECEIVED 2
#define MESSAGES_FOLLOWED 2
/* Arguments of the calls for batches. */
#define COUNT_ARG 2
#define TIMEOUT_ARG 4

/* These two give only the layout. */
#define RECORD struct msghdr
static STRUCT(a_header, HIDDEN(msg_name), HIDDEN(msg_namelen), HIDDEN(msg_iov), HIDDEN(msg_iovlen),
	      HIDDEN(msg_control), HIDDEN(msg_controllen), HIDDEN(msg_flags));
#undef RECORD

#define RECORD struct mmsghdr
static STRUCT(a_batch_entry, NESTED(msg_hdr, a_header), HIDDEN(msg_len));
#undef RECORD

/* room is the msg_namelen that went in, and total the bytes that the buffers hold. */
static void print_message(struct view *view, const struct msghdr *message, socklen_t room,
			  uint64_t total)
{
	put(view, "{msg_name=");
	int family = print_sockaddr(view, (uintptr_t)message->msg_name,
				    (uint32_t)MIN((int)message->msg_namelen, (int)room));

	print_int(view, ", msg_namelen=", (int)room);
	if (room != message->msg_namelen)
		print_int(view, " => ", (int)message->msg_namelen);
	put(view, ", msg_iov=");
	print_iovecs(view, (uintptr_t)message->msg_iov, message->msg_iovlen, total,
		     family == AF_NETLINK ? print_socket_data : print_buffer);
	print_uint(view, ", msg_iovlen=", message->msg_iovlen);
	if (message->msg_controllen) {
		put(view, ", msg_control=");
		print_control_messages(view, (uintptr_t)message->msg_control,
				       message->msg_controllen);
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

	if (view_load(view, MEMORY_BEFORE, address, &a_header, &before) &&
	    view_load(view, view->time, address, &a_header, &message))
		print_message(view, &message, before.msg_namelen, total);
	else
		print_address(view, address);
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
	} else if (view_load(view, MEMORY_BEFORE, value, &a_header, &before)) {
		print_int(view, "{msg_namelen=", (int)before.msg_namelen);
		put(view, "}");
	} else {
		print_address(view, value);
	}
}

static void print_batch(struct view *view, uint64_t address, uint64_t count, bool received)
{
	uint64_t done = view_succeeded(view) ? (uint64_t)view->call->ret : 0;
	uint64_t shown = MIN(MIN(count, FETCH_VECTORS_MAX), view_array_limit(view));
	struct mmsghdr entry;
	uint64_t i = 0;

	view->time = received ? MEMORY_AFTER : MEMORY_BEFORE;
	if (count ? !view_load(view, view->time, address, &a_batch_entry, &entry) : !address) {
		print_address(view, address);
		return;
	}
	put(view, "[");
	for (; i < shown && view_load(view, view->time, address, &a_batch_entry, &entry); i++) {
		bool has_length =
			i < done && view_load(view, MEMORY_AFTER, address, &a_batch_entry, &entry);

		put(view, "{msg_hdr=");
		print_header(view, address, received ? entry.msg_len : UINT64_MAX);
		if (has_length)
			print_uint(view, ", msg_len=", entry.msg_len);
		put(view, i + 1 < count ? "}, " : "}");
		address += layout_size(&a_batch_entry, view_dialect(view));
	}
	if (i < count)
		print_list_cut(view, address, layout_size(&a_batch_entry, view_dialect(view)),
			       i == shown);
	put(view, "]");
}

SHOW(show_sent_batch)
{
	print_batch(view, value, (uint32_t)view->args[COUNT_ARG], false);
}

SHOW(show_received_batch)
{
	if (view_succeeded(view))
		print_batch(view, value, (uint64_t)view->call->ret, true);
	else
		print_address(view, value);
}

SHOW(show_received_count)
{
	struct timespec left;

	text_uint(view->out, value);
	if (!value) {
		put(view, " (Timeout)");
	} else if (view_load(view, MEMORY_AFTER, view->args[TIMEOUT_ARG], &a_timespec, &left)) {
		put(view, " (left ");
		print_object(view, &a_timespec, &left);
		put(view, ")");
	}
}

#define HEADER_MEMBER(name) operand_field(plan, &a_header, offsetof(struct msghdr, name))
#define FOLLOW(name) plan_follow(plan, node, HEADER_MEMBER(name).offset)

/* Adds the fetch of one or more headers, and those of all that each points at. */
static void plan_headers(struct plan *plan, struct fetch headers, struct operand total,
			 unsigned buffers)
{
	uint32_t node = plan_add(plan, headers);

	plan->base.when = headers.when;
	plan->base = FOLLOW(msg_name);
	plan_elements(plan, HEADER_MEMBER(msg_namelen), 1, SOCKADDR_SIZE);
	plan->base = FOLLOW(msg_iov);
	plan_iovecs(plan, HEADER_MEMBER(msg_iovlen), total, buffers);
	plan->base = FOLLOW(msg_iov);
	plan_netlink(plan);
	plan_iovecs(plan, HEADER_MEMBER(msg_iovlen), total, buffers);
	plan->whole_buffers = false;
	plan->base = FOLLOW(msg_control);
	plan_control_messages(plan, HEADER_MEMBER(msg_controllen));
}

static struct fetch one_header(const struct plan *plan, enum fetch_when when)
{
	struct fetch header = plan->base;

	header.when = when;
	header.unit = layout_size(&a_header, plan->dialect);
	header.limit = header.unrolled = 1;
	return header;
}

static struct fetch batch(const struct plan *plan, enum fetch_when when)
{
	struct fetch headers = plan->base;

	headers.when = when;
	headers.count = operand_int(plan, when == FETCH_OUT ? LENGTH_RESULT : COUNT_ARG);
	headers.unit = layout_size(&a_batch_entry, plan->dialect);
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
	struct fetch argument = plan->base;
	uint32_t node = plan_add(plan, one_header(plan, FETCH_ENTRY));

	/* The program may use its vectors again before the operation ends, which this shows. */
	if (plan->is_operation) {
		plan->base.when = FETCH_ENTRY;
		plan->base = FOLLOW(msg_iov);
		plan_elements(plan, HEADER_MEMBER(msg_iovlen), (size_t)2 * plan_word(plan),
			      FETCH_VECTORS_MAX);
		plan->base = argument;
	}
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
		     operand_field(plan, &a_batch_entry, offsetof(struct mmsghdr, msg_len)), 1);
}

PLAN(plan_time_left)
{
	plan->base.address = operand_argument(plan, TIMEOUT_ARG);
	plan_object(plan, &a_timespec);
}

static const struct type as_received_count = {
	.print = show_received_count, .plan = plan_time_left, .kind = VALUE_TEXT};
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
	CALL(recvmmsg, NETWORK, RET(as_received_count), FD(sockfd),
	     ARG(msgvec, as_received_batch, .flow = FLOW_BOTH), UINT(vlen),
	     FLAGS(flags, message_flags), IN(timeout, a_timespec, .flow = FLOW_REWRITTEN)),
	LIKE_BUT(recvmmsg_time64, recvmmsg, WIDE_TIME),
};

FAMILY(message_family, rows);
