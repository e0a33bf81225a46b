#include "syscalls/net/control_messages.h"

#include <netinet/in.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <time.h>

#include <linux/errqueue.h>

#include "model/descriptors_table.h"
#include "syscalls/families.h"
#include "syscalls/net/option_names.h"
#include "syscalls/net/payload.h"
#include "syscalls/net/sockaddr.h"
#include "syscalls/net/unexported.h"
#include "syscalls/newest.h"

/* SO_TIMESTAMPING gives a time from software, an unused one, and one from hardware. */
#define TIMESTAMPS 3
/* The descriptors of a longer list are not looked up. */
/* The kernel's SCM_MAX_FD. */
#define RIGHTS_MAX 253

static CONSTANTS(general_types, "SCM_", SCM_RIGHTS, SCM_CREDENTIALS, SCM_SECURITY, SO_TIMESTAMP_OLD,
		 SO_TIMESTAMPNS_OLD, SO_TIMESTAMPING_OLD, SO_TIMESTAMP_NEW, SO_TIMESTAMPNS_NEW,
		 SO_TIMESTAMPING_NEW, SO_WIFI_STATUS, SCM_TIMESTAMPING_OPT_STATS,
		 SCM_TIMESTAMPING_PKTINFO, SO_TXTIME, SCM_DEVMEM_LINEAR, SCM_DEVMEM_DMABUF,
		 SCM_TS_OPT_ID, SCM_INQ);
static CONSTANTS(ip_types, "IP_", IP_TOS, IP_TTL, IP_RECVOPTS, IP_RETOPTS, IP_PKTINFO, IP_RECVERR,
		 IP_ORIGDSTADDR, IP_CHECKSUM, SCM_SECURITY);

#define RECORD struct ucred
STRUCT(a_ucred, MEMBER(pid, as_pid), MEMBER(uid, as_id), MEMBER(gid, as_id));
#undef RECORD

#define RECORD struct timeval
static STRUCT(a_wide_timeval, SIGNED(tv_sec, FIXED), UNSIGNED(tv_usec, FIXED));
#undef RECORD

#define RECORD struct in_pktinfo
static STRUCT(a_route_taken, IFINDEX(ipi_ifindex), MEMBER(ipi_spec_dst, as_host),
	      MEMBER(ipi_addr, as_host));
#undef RECORD

struct reported_error {
	struct sock_extended_err error;
	struct sockaddr_in offender;
};

#define OF_ERROR(field) MEMBER_AT(#field, error.field, as_unsigned)
#define RECORD struct reported_error
static STRUCT(a_reported_error, OF_ERROR(ee_errno), OF_ERROR(ee_origin), OF_ERROR(ee_type),
	      OF_ERROR(ee_code), OF_ERROR(ee_info), OF_ERROR(ee_data),
	      MEMBER(offender, as_inner_sockaddr));
#undef RECORD

/* What a number stood for before the call says nothing of a descriptor that has just arrived. */
SHOW(show_right)
{
	const struct task *task = view->call->task;
	const struct slot *slot = task ? descriptors_slot(task->descriptors, (int)value) : NULL;

	if (view->time == MEMORY_BEFORE || (slot && slot->since > view->call->start))
		print_fd(view, (int)value);
	else
		text_int(view->out, (int)value);
}

static TEXT_TYPE(as_right, show_right);
static SCALAR(a_right, 4, as_right);

PAYLOAD(print_label)
{
	struct span label = view_struct(view, view->time, where.address, where.size);

	print_quoted(view, label.data, label.data ? where.size : 0, !label.data);
	return true;
}

/* One time, or as many as payload->least says. */
PAYLOAD(print_times)
{
	const struct object *time = payload->item.object;

	if (where.size < MAX(payload->least, 1) * layout_size(time, view_dialect(view)))
		put(view, "???");
	else if (payload->least)
		print_array_up_to(view, time, where.address, payload->least, payload->least);
	else
		print_pointer(view, time, where.address);
	return true;
}

PAYLOAD(print_destination)
{
	if (where.size < sizeof(struct sockaddr_in))
		return false;
	print_sockaddr(view, where.address, where.size);
	return true;
}

#define AS_TIME(object_) .print = print_times, .item.object = &(object_)

static const struct {
	int level;
	int type;
	struct payload data;
} kinds[] = {
	{SOL_SOCKET, SCM_RIGHTS, {AS_ARRAY(a_right)}},
	{SOL_SOCKET, SCM_CREDENTIALS, {AS_STRUCT(a_ucred)}},
	{SOL_SOCKET, SCM_SECURITY, {.print = print_label}},
	{SOL_SOCKET, SO_TIMESTAMP_OLD, {AS_TIME(a_timeval)}},
	{SOL_SOCKET, SO_TIMESTAMPNS_OLD, {AS_TIME(a_timespec)}},
	{SOL_SOCKET, SO_TIMESTAMPING_OLD, {AS_TIME(a_timespec), .least = TIMESTAMPS}},
	{SOL_SOCKET, SO_TIMESTAMP_NEW, {AS_TIME(a_wide_timeval)}},
	{SOL_SOCKET, SO_TIMESTAMPNS_NEW, {AS_TIME(a_timespec64)}},
	{SOL_SOCKET, SO_TIMESTAMPING_NEW, {AS_TIME(a_timespec64), .least = TIMESTAMPS}},
	{SOL_IP, IP_TOS, {AS_ARRAY(a_hex_byte)}},
	{SOL_IP, IP_RECVOPTS, {AS_ARRAY(a_hex_byte)}},
	{SOL_IP, IP_RETOPTS, {AS_ARRAY(a_hex_byte)}},
	{SOL_IP, IP_TTL, {AS_ARRAY(a_uint)}},
	{SOL_IP, IP_CHECKSUM, {AS_ARRAY(a_uint)}},
	{SOL_IP, IP_PKTINFO, {AS_STRUCT(a_route_taken)}},
	{SOL_IP, IP_RECVERR, {AS_STRUCT(a_reported_error)}},
	{SOL_IP, IP_ORIGDSTADDR, {.print = print_destination}},
	{SOL_IP, SCM_SECURITY, {.print = print_label}},
};

#define RECORD struct cmsghdr
static STRUCT(a_control_header, UNSIGNED(cmsg_len), SIGNED(cmsg_level), SIGNED(cmsg_type));
#undef RECORD

static void print_data(struct view *view, const struct cmsghdr *header, struct region data)
{
	size_t start = view->out->len;

	for (size_t i = 0; data.size && i < COUNT_OF(kinds); i++) {
		if (kinds[i].level != header->cmsg_level || kinds[i].type != header->cmsg_type)
			continue;
		put(view, ", cmsg_data=");
		if (!kinds[i].data.print(view, &kinds[i].data, data))
			view->out->len = start;
	}
}

static void print_control_message(struct view *view, const struct cmsghdr *header,
				  struct region data)
{
	uint32_t type = (uint32_t)header->cmsg_type;
	struct constants levels = socket_levels;

	/* strace has one more question mark here than for an option. */
	levels.unknown = "SOL_???";

	print_uint(view, "{cmsg_len=", header->cmsg_len);
	put(view, ", cmsg_level=");
	print_choice(view, &levels, (uint32_t)header->cmsg_level);
	put(view, ", cmsg_type=");
	if (header->cmsg_level == SOL_SOCKET)
		print_choice(view, &general_types, type);
	else if (header->cmsg_level == SOL_IP)
		print_choice(view, &ip_types, type);
	else
		text_hex(view->out, type);
	print_data(view, header, data);
	put(view, "}");
}

/* Takes the next message off rest. The header is that of the one before, at first a whole one. */
static bool next_message(struct view *view, struct region *rest, struct cmsghdr *header,
			 struct region *data)
{
	size_t header_size = layout_size(&a_control_header, view_dialect(view));

	if (rest->size < header_size || header->cmsg_len < header_size ||
	    !view_load(view, view->time, rest->address, &a_control_header, header))
		return false;
	struct region message = region_within(*rest, header->cmsg_len);

	*data = region_after(message, header_size);
	*rest = region_after(*rest, roundup(MAX(message.size, header_size), view_word(view)));
	return true;
}

void control_descriptors_visit(struct view *view, uint64_t address, uint64_t size,
			       void (*visit)(void *context, int fd), void *context)
{
	struct region rest = {.address = address, .size = size}, data;
	struct cmsghdr header = {.cmsg_len = sizeof(header)};
	int32_t fd;

	while (next_message(view, &rest, &header, &data))
		for (; header.cmsg_level == SOL_SOCKET && header.cmsg_type == SCM_RIGHTS &&
		       data.size >= sizeof(fd) &&
		       memory_read(&view->call->memory, view->time, data.address, &fd, sizeof(fd));
		     data = region_after(data, sizeof(fd)))
			visit(context, fd);
}

void print_control_messages(struct view *view, uint64_t address, uint64_t size)
{
	size_t header_size = layout_size(&a_control_header, view_dialect(view));
	struct region rest = {.address = address, .size = MIN(size, FETCH_BYTES_MAX)}, data;
	struct cmsghdr header = {.cmsg_len = header_size};

	if (size < header_size || !view_struct(view, view->time, address, rest.size).data) {
		print_address(view, address);
		return;
	}
	put(view, "[");
	for (const char *comma = ""; next_message(view, &rest, &header, &data); comma = ", ") {
		put(view, comma);
		print_control_message(view, &header, data);
	}
	if (rest.size) {
		put(view, ", ");
		print_missing_element(view, rest.address);
	} else if (size > FETCH_BYTES_MAX) {
		put(view, ", ...");
	}
	put(view, "]");
}

/* Has what is added next depend on an int of the control messages. */
static void plan_if(struct plan *plan, size_t offset, uint32_t value)
{
	plan_case(plan, plan_choice(plan, operand_member(offset, sizeof(int32_t))), value);
}

/* A size cannot be lessened, so the ints of the header are looked at too, which does no harm. */
static void plan_rights(struct plan *plan)
{
	size_t header_size = layout_size(&a_control_header, plan->dialect);
	struct operand count = operand_member(0, plan_word(plan));

	plan_if(plan, plan_word(plan), SOL_SOCKET);
	plan_if(plan, plan_word(plan) + sizeof(int32_t), SCM_RIGHTS);
	count.shift = 2;
	plan->base.address = operand_member(0, 0);
	plan->base.only_leads = true;
	plan->base.parent = plan_elements(plan, count, sizeof(int32_t),
					  header_size / sizeof(int32_t) + RIGHTS_MAX);
	plan_descriptor(plan, operand_member(0, sizeof(int32_t)));
}

void plan_control_messages(struct plan *plan, struct operand size)
{
	plan->base.message_word = (uint8_t)plan_word(plan);
	uint32_t messages = plan_elements(plan, size, 1, FETCH_BYTES_MAX);

	plan->base = (struct fetch){.when = plan->base.when, .parent = messages};
	plan_rights(plan);
}
