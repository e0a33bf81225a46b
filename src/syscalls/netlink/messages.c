#include "syscalls/netlink/messages.h"

#include <arpa/inet.h>
#include <linux/netlink.h>
#include <sys/param.h>

#include "syscalls/netlink/protocol.h"

#define UDEV_PREFIX "libudev"

static const struct netlink_protocol *const protocols[MAX_LINKS] = {
	[NETLINK_ROUTE] = &route_protocol,     [NETLINK_SOCK_DIAG] = &sock_diag_protocol,
	[NETLINK_XFRM] = &xfrm_protocol,       [NETLINK_SELINUX] = &selinux_protocol,
	[NETLINK_AUDIT] = &audit_protocol,     [NETLINK_NETFILTER] = &netfilter_protocol,
	[NETLINK_GENERIC] = &generic_protocol, [NETLINK_CRYPTO] = &crypto_protocol,
};

static CONSTANTS(control_types, "NLMSG_", NLMSG_NOOP, NLMSG_ERROR, NLMSG_DONE, NLMSG_OVERRUN);

static CONSTANTS(common_flags, "NLM_F_", NLM_F_REQUEST, NLM_F_MULTI, NLM_F_ACK, NLM_F_ECHO,
		 NLM_F_DUMP_INTR, NLM_F_DUMP_FILTERED);
static CONSTANTS(new_flags, "", NLM_F_REPLACE, NLM_F_EXCL, NLM_F_CREATE, NLM_F_APPEND);
static CONSTANTS(delete_flags, "", NLM_F_NONREC, NLM_F_BULK);
static CONSTANTS(get_flags, "", NLM_F_DUMP, NLM_F_ROOT, NLM_F_MATCH, NLM_F_ATOMIC);
static CONSTANTS(ack_flags, "", NLM_F_CAPPED, NLM_F_ACK_TLVS);

static ATTRIBUTES(ack_attributes, "NLMSGERR_ATTR_", RAW(NLMSGERR_ATTR_UNUSED),
		  TEXT(NLMSGERR_ATTR_MSG), U32(NLMSGERR_ATTR_OFFS),
		  ATTR(NLMSGERR_ATTR_COOKIE, AS_ARRAY(a_byte)), RAW(NLMSGERR_ATTR_POLICY),
		  RAW(NLMSGERR_ATTR_MISS_TYPE), RAW(NLMSGERR_ATTR_MISS_NEST));

static void print_type(struct view *view, const struct netlink_protocol *protocol, uint16_t type)
{
	if (!protocol || type < NLMSG_MIN_TYPE)
		print_choice(view, &control_types, type);
	else if (protocol->print_type)
		protocol->print_type(view, type);
	else
		print_choice(view, protocol->types, type);
}

static const struct constants *flags_of(const struct netlink_protocol *protocol, uint16_t type)
{
	static const struct constants *const by_verb[] = {
		[VERB_NEW] = &new_flags, [VERB_DELETE] = &delete_flags, [VERB_GET] = &get_flags};

	if (!protocol || type < NLMSG_MIN_TYPE)
		return type == NLMSG_ERROR ? &ack_flags : NULL;
	return by_verb[protocol->verb ? protocol->verb(type) : verb_by_name(protocol->types, type)];
}

static void print_message_flags(struct view *view, const struct constants *own, uint16_t flags)
{
	size_t start = view->out->len;
	uint64_t rest = constant_put_flags(view->out, start, &common_flags, flags);

	if (own)
		rest = constant_put_flags(view->out, start, own, rest);
	if (rest == flags) {
		print_flags(view, &common_flags, flags);
		return;
	}
	if (rest)
		print_hex(view, "|", rest);
	constant_restyle(view->out, start, view->style->constants, flags, text_hex);
}

static void print_header(struct view *view, const struct netlink_protocol *protocol,
			 const struct nlmsghdr *header)
{
	print_uint(view, "{nlmsg_len=", header->nlmsg_len);
	put(view, ", nlmsg_type=");
	print_type(view, protocol, header->nlmsg_type);
	put(view, ", nlmsg_flags=");
	print_message_flags(view, flags_of(protocol, header->nlmsg_type), header->nlmsg_flags);
	print_uint(view, ", nlmsg_seq=", header->nlmsg_seq);
	print_int(view, ", nlmsg_pid=", (int32_t)header->nlmsg_pid);
	put(view, "}");
}

static void print_message(struct view *view, const void *protocol, struct region where);

/* An error or an acknowledgement: a number, the request or its header, and then attributes. */
static void print_error(struct view *view, const struct netlink_protocol *protocol,
			struct region where, bool capped)
{
	struct region request = region_after(where, offsetof(struct nlmsgerr, msg));
	struct nlmsgerr error;

	if (!view_read(view, where.address, &error, sizeof(error)))
		return;
	uint64_t echoed = MAX(capped ? 0 : error.msg.nlmsg_len, sizeof(error.msg));
	struct region attributes = region_after(request, echoed);

	put(view, attributes.size ? "[{error=" : "{error=");
	as_error.print(view, NULL, (uint32_t)error.error);
	put(view, ", msg=");
	request.depth++;
	print_message(view, protocol, region_within(request, echoed));
	put(view, "}");
	print_attributes_after(view, &ack_attributes, attributes, 0);
	put(view, attributes.size ? "]" : "");
}

static void print_body(struct view *view, const struct netlink_protocol *protocol,
		       const struct nlmsghdr *header, struct region where)
{
	static const struct payload status = {AS_VALUE(as_signed, sizeof(int32_t))};
	uint16_t type = header->nlmsg_type;
	struct message_start start = {type, header->nlmsg_flags, 0, where.size};

	if (type == NLMSG_ERROR && where.size >= sizeof(struct nlmsgerr) &&
	    where.depth < NETLINK_DEPTH_MAX) {
		print_error(view, protocol, where, header->nlmsg_flags & NLM_F_CAPPED);
	} else if (type >= NLMSG_MIN_TYPE && protocol && protocol->body) {
		view_peek(view, view->time, where.address, &start.family, sizeof(start.family));
		const struct payload *body = protocol->body(start);

		where.header = (const uint8_t *)header;
		print_payload(view, body, where);
	} else {
		print_payload(view,
			      type == NLMSG_DONE && where.size == sizeof(int32_t) ? &status : NULL,
			      where);
	}
}

static void print_message(struct view *view, const void *protocol, struct region where)
{
	struct region body = region_after(where, NLMSG_HDRLEN);
	struct nlmsghdr header;

	if (!view_read(view, where.address, &header, sizeof(header)))
		return;
	put(view, body.size ? "[" : "");
	print_header(view, protocol, &header);
	if (!body.size)
		return;
	put(view, ", ");
	print_body(view, protocol, &header, body);
	put(view, "]");
}

/* What udev puts before a device's properties. No header has it. */
struct udev_header {
	char prefix[sizeof(UDEV_PREFIX)];
	uint32_t magic;
	uint32_t header_size, properties_off, properties_len;
	uint32_t filter_subsystem_hash, filter_devtype_hash;
	uint32_t filter_tag_bloom_hi, filter_tag_bloom_lo;
};

SHOW(show_hash)
{
	print_hex(view, "htonl(", ntohl((uint32_t)value));
	put(view, ")");
}

static TEXT_TYPE(as_hash, show_hash);

#define RECORD struct udev_header
static STRUCT(a_udev_header, MEMBER(prefix, as_chars), MEMBER(magic, as_hash),
	      UNSIGNED(header_size), UNSIGNED(properties_off), UNSIGNED(properties_len),
	      MEMBER(filter_subsystem_hash, as_hash), MEMBER(filter_devtype_hash, as_hash),
	      MEMBER(filter_tag_bloom_hi, as_hash), MEMBER(filter_tag_bloom_lo, as_hash));
#undef RECORD

/* Device events are text, and have no netlink header. */
static void print_device_event(struct view *view, struct region where)
{
	struct region properties = region_after(where, sizeof(struct udev_header));
	struct udev_header header;

	if (where.size < sizeof(header) ||
	    !view_peek(view, view->time, where.address, &header, sizeof(header)) ||
	    memcmp(header.prefix, UDEV_PREFIX, sizeof(header.prefix)) != 0) {
		print_region_text(view, where);
		return;
	}
	put(view, properties.size ? "[" : "");
	print_object(view, &a_udev_header, &header);
	if (!properties.size)
		return;
	put(view, ", ");
	print_region_text(view, properties);
	put(view, "]");
}

void print_socket_data(struct view *view, uint64_t address, uint64_t size)
{
	static const struct framing framing = {NLMSG_HDRLEN, sizeof(uint32_t), false,
					       print_message};
	struct region where = {.address = address, .size = size};
	unsigned number = view->call->netlink.protocol;

	if (!view->call->netlink.known || !view_decodes(view))
		print_buffer(view, address, size);
	else if (number == NETLINK_KOBJECT_UEVENT)
		print_device_event(view, where);
	else
		print_framed(view, &framing, number < MAX_LINKS ? protocols[number] : NULL, where);
}

void plan_netlink(struct plan *plan)
{
	struct fetch socket = {.shape = FETCH_NETLINK,
			       .when = plan->base.when,
			       .parent = plan->base.parent,
			       .address = operand_int(plan, 0)};

	plan->base.parent = plan_add(plan, socket);
	plan->whole_buffers = true;
}

SHOW(show_socket_data)
{
	uint64_t size = view_length(view, item);

	print_socket_data(view, value,
			  item->flow == FLOW_OUT ? MIN(size, (uint64_t)view->call->ret) : size);
}

PLAN(plan_socket_data)
{
	as_buffer.plan(plan, item);
	if (!plan->structs)
		return;
	plan_netlink(plan);
	as_buffer.plan(plan, item);
	plan->whole_buffers = false;
}

FLAT_TYPE(as_socket_data, show_socket_data, plan_socket_data);
