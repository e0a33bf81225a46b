#include "syscalls/netlink/attributes.h"

#include <linux/netdevice.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <sys/param.h>

static CONSTANTS(type_flags, "NLA_F_", NLA_F_NESTED, NLA_F_NET_BYTEORDER);

static uint64_t aligned(uint64_t size)
{
	return roundup(size, NLA_ALIGNTO);
}

/* Prints the first element, and returns what is left after it. */
static struct region print_element(struct view *view, const struct framing *framing,
				   const void *context, struct region where, bool *opened)
{
	uint8_t header[NLMSG_HDRLEN];
	uint32_t length = 0;

	if (where.size < framing->header_size) {
		print_region(view, where);
		return (struct region){0};
	}
	if (!view_peek(view, view->time, where.address, header, framing->header_size)) {
		(*opened ? print_missing_element : print_address)(view, where.address);
		return (struct region){0};
	}
	memcpy(&length, header, framing->length_size);
	struct region rest =
		region_after(where, length < framing->header_size ? where.size : aligned(length));

	if (rest.size && !*opened) {
		put(view, "[");
		*opened = true;
	}
	framing->print(view, context, region_within(where, length));
	return rest;
}

void print_framed(struct view *view, const struct framing *framing, const void *context,
		  struct region where)
{
	bool opened = false;

	if (++where.depth > NETLINK_DEPTH_MAX) {
		print_region(view, where);
		return;
	}
	where.first_sibling = where.address;
	for (uint64_t count = 0; !count || where.size; count++) {
		put(view, count ? ", " : "");
		if (where.size >= framing->header_size && !framing->uncut &&
		    count == view_array_limit(view)) {
			put(view, "...");
			break;
		}
		where = print_element(view, framing, context, where, &opened);
	}
	put(view, opened ? "]" : "");
}

static const struct attribute *find(const struct attribute_table *table, uint16_t type)
{
	for (size_t i = 0; i < table->count; i++)
		if (table->items[i].type == type)
			return &table->items[i];
	return NULL;
}

static void print_type(struct view *view, const struct attribute_table *table, uint16_t whole)
{
	uint16_t type = whole & NLA_TYPE_MASK;
	const struct attribute *attribute = find(table, type);

	if (!attribute && table->namesake)
		attribute = find(table->namesake, type);
	for (size_t i = 0; i < type_flags.count; i++) {
		if (whole & type_flags.values[i]) {
			print_choice(view, &type_flags, type_flags.values[i]);
			put(view, "|");
		}
	}
	if (!attribute && table->names)
		print_choice(view, table->names, type);
	else
		print_named(view, attribute ? attribute->name : NULL, table->unknown, type);
}

static void print_attribute(struct view *view, const void *table, struct region where)
{
	struct region value = region_after(where, NLA_HDRLEN);
	struct nlattr header;

	if (!view_read(view, where.address, &header, sizeof(header)))
		return;
	const struct attribute *attribute = find(table, header.nla_type & NLA_TYPE_MASK);

	print_uint(view, value.size ? "[{nla_len=" : "{nla_len=", header.nla_len);
	put(view, ", nla_type=");
	print_type(view, table, header.nla_type);
	put(view, "}");
	if (!value.size)
		return;
	put(view, ", ");
	print_payload(view, attribute ? &attribute->payload : NULL, value);
	put(view, "]");
}

void print_attributes(struct view *view, const struct attribute_table *table, struct region where)
{
	static const struct framing framing = {NLA_HDRLEN, sizeof(uint16_t), false,
					       print_attribute};

	print_framed(view, &framing, table, where);
}

void print_attributes_after(struct view *view, const struct attribute_table *table,
			    struct region where, size_t size)
{
	struct region rest = region_after(where, aligned(size));

	if (!rest.size)
		return;
	put(view, ", ");
	print_attributes(view, table, rest);
}

struct region earlier_attribute(struct view *view, struct region where, uint16_t type)
{
	struct region found = {0};
	struct nlattr header;

	for (uint64_t at = where.first_sibling;
	     at + NLA_HDRLEN < where.address &&
	     view_peek(view, view->time, at, &header, sizeof(header)) &&
	     header.nla_len >= NLA_HDRLEN;
	     at += aligned(header.nla_len))
		if ((header.nla_type & NLA_TYPE_MASK) == type && header.nla_len > NLA_HDRLEN)
			found = (struct region){.address = at + NLA_HDRLEN,
						.size = header.nla_len - NLA_HDRLEN};
	return found;
}

bool payload_attributes(struct view *view, const struct payload *payload, struct region where)
{
	print_attributes(view, payload->table, where);
	return true;
}

bool payload_struct_and_attributes(struct view *view, const struct payload *payload,
				   struct region where)
{
	if (!payload_struct(view, payload, where))
		return false;
	print_attributes_after(view, payload->table, where, payload->item.object->size);
	return true;
}

bool payload_body(struct view *view, const struct payload *payload, struct region where)
{
	const struct object *object = payload->item.object;
	uint8_t bytes[PAYLOAD_STRUCT_MAX];

	if (!view_read(view, where.address, bytes, 1))
		return true;
	if (where.size >= object->size &&
	    view_peek(view, view->time, where.address, bytes, object->size)) {
		where.header = bytes;
		print_object(view, object, bytes);
		if (payload->table)
			print_attributes_after(view, payload->table, where, object->size);
		return true;
	}
	text_printf(view->out, "{%s=", object->members->name);
	print_choice(view, object->members->constants, bytes[0]);
	if (where.size < object->size)
		put(view, ", ...");
	else
		print_hex(view, ", ", where.address + 1);
	put(view, "}");
	return true;
}

bool payload_host(struct view *view, const struct payload *payload, struct region where)
{
	int family = where.header[0];
	size_t size = host_size(family);
	struct in6_addr host;

	(void)payload;
	if (!size || where.size < size)
		return false;
	if (view_read(view, where.address, &host, size))
		print_host(view, NULL, family, &host, size);
	return true;
}

bool payload_hardware_address(struct view *view, const struct payload *payload, struct region where)
{
	uint8_t bytes[MAX_ADDR_LEN];

	(void)payload;
	if (where.size > sizeof(bytes))
		return false;
	if (view_read(view, where.address, bytes, where.size))
		print_hardware_address(view, bytes, where.size);
	return true;
}
