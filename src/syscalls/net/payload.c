#include "syscalls/net/payload.h"

#include <netinet/in.h>
#include <sys/param.h>

#define MEMBERS_MAX 32

struct region region_after(struct region where, uint64_t skipped)
{
	where.address += MIN(skipped, where.size);
	where.size -= MIN(skipped, where.size);
	return where;
}

struct region region_within(struct region where, uint64_t size)
{
	where.size = MIN(where.size, size);
	return where;
}

/* The start of the region, one byte longer than -s; or nothing, and then its address is printed. */
static struct span region_start(struct view *view, struct region where)
{
	size_t size = MIN(where.size, view->style->string_limit + UINT64_C(1));
	struct span start =
		view_struct(view, view->time, where.address, MIN(size, FETCH_BYTES_MAX));

	if (!start.data)
		print_address(view, where.address);
	start.size = MIN(start.size, size);
	return start;
}

void print_region(struct view *view, struct region where)
{
	if (!where.size) {
		print_buffer(view, where.address, 0);
		return;
	}
	struct span start = region_start(view, where);
	size_t shown = MIN(start.size, view->style->string_limit);

	if (start.data)
		escape_quoted(view->out, start.data, shown, shown < where.size, ESCAPE_HEX_ALL);
}

void print_region_text(struct view *view, struct region where)
{
	if (!where.size || region_start(view, where).data)
		print_buffer(view, where.address, where.size);
}

void print_payload(struct view *view, const struct payload *payload, struct region where)
{
	if (!payload || !payload->print || !payload->print(view, payload, where))
		print_region(view, where);
}

void print_missing_element(struct view *view, uint64_t address)
{
	put(view, "...");
	print_gap(view, address);
}

void print_trailing_host(struct view *view, const char *member, int family, struct region where)
{
	size_t size = host_size(family);
	struct in6_addr host;

	text_printf(view->out, ", %s=", member);
	if (!size || where.size < size)
		print_region(view, where);
	else if (view_read(view, where.address, &host, size))
		print_host(view, member, family, &host, size);
}

void print_struct_start(struct view *view, const struct object *object, const void *bytes,
			size_t size)
{
	struct item members[MEMBERS_MAX + 1] = {0};
	struct object start = *object;

	if (size >= object->size) {
		print_object(view, object, bytes);
		return;
	}
	for (size_t i = 0; i < MEMBERS_MAX && object->members[i].name; i++) {
		struct item member = object->members[i];

		if (member.offset >= size)
			break;
		if (member.offset + member.size > size) {
			member.type = &as_hex_bytes;
			member.size = size - member.offset;
		}
		members[i] = member;
	}
	start.members = members;
	print_object(view, &start, bytes);
}

static void print_value(struct view *view, struct item item, uint64_t address)
{
	uint8_t bytes[PAYLOAD_STRUCT_MAX] = {0};
	uint64_t value;

	if (!view_read(view, address, bytes, item.size))
		return;
	memcpy(&value, bytes, sizeof(value));
	view->member = bytes;
	item.type->print(view, &item, value);
	view->member = NULL;
}

bool payload_value(struct view *view, const struct payload *payload, struct region where)
{
	if (where.size < payload->item.size)
		return false;
	print_value(view, payload->item, where.address);
	return true;
}

bool payload_number(struct view *view, const struct payload *payload, struct region where)
{
	struct item item = payload->item;

	if (!where.size || where.size < item.size || where.size > sizeof(uint64_t))
		return false;
	item.size = item.size ? item.size : where.size;
	print_value(view, item, where.address);
	return true;
}

/* How much of the struct is decoded: a struct that may end early does so between members. */
static size_t usable_size(const struct payload *payload, uint64_t size)
{
	const struct object *object = payload->item.object;
	size_t usable = 0;

	if (size >= object->size)
		return object->size;
	if (!payload->least || size < payload->least)
		return 0;
	for (const struct item *member = object->members; member->name; member++)
		if (member->offset + member->size <= size)
			usable = member->offset + member->size;
	return usable;
}

bool payload_struct(struct view *view, const struct payload *payload, struct region where)
{
	size_t size = usable_size(payload, where.size);
	uint8_t bytes[PAYLOAD_STRUCT_MAX] = {0};

	if (!size || size > sizeof(bytes))
		return false;
	if (view_read(view, where.address, bytes, size))
		print_struct_start(view, payload->item.object, bytes, size);
	return true;
}

bool payload_struct_and_rest(struct view *view, const struct payload *payload, struct region where)
{
	struct region rest = region_after(where, payload->item.object->size);

	if (!payload_struct(view, payload, where))
		return false;
	if (rest.size) {
		put(view, ", ");
		print_region(view, rest);
	}
	return true;
}

bool payload_array(struct view *view, const struct payload *payload, struct region where)
{
	const struct object *element = payload->item.object;

	if (where.size < element->size)
		return false;
	print_array(view, element, where.address, where.size / element->size);
	return true;
}

static void print_index_name(struct view *view, const struct constants *names, uint64_t index)
{
	uint64_t first = names->values[0];
	size_t start = view->out->len;

	if (constant_put_name(view->out, names, index + first)) {
		put(view, first ? "-1" : "");
		constant_restyle(view->out, start, view->style->constants, (int64_t)index,
				 text_uint);
		return;
	}
	text_uint(view->out, index);
	if (view->style->constants != CONSTANTS_RAW)
		text_printf(view->out, " /* %s */", names->unknown);
}

void print_index(struct view *view, const struct constants *names, uint64_t index)
{
	put(view, "[");
	print_index_name(view, names, index);
	put(view, "]=");
}

bool payload_indexed(struct view *view, const struct payload *payload, struct region where)
{
	const struct object *element = payload->item.object;
	uint64_t value = 0;

	if (where.size < element->size)
		return false;
	if (!view_read(view, where.address, &value, element->size))
		return true;
	for (uint64_t i = 0; i < where.size / element->size; i++) {
		uint64_t address = where.address + i * element->size;

		put(view, i ? ", " : "[");
		if (!view_peek(view, view->time, address, &value, element->size)) {
			print_missing_element(view, address);
			break;
		}
		if (view_abbreviated(view) && i >= view->style->string_limit) {
			put(view, "...");
			break;
		}
		print_index(view, payload->table, i);
		print_object(view, element, &value);
	}
	put(view, "]");
	return true;
}

bool payload_string(struct view *view, const struct payload *payload, struct region where)
{
	struct span text = region_start(view, where);

	(void)payload;
	if (!text.data)
		return true;
	/* Under -x, strace keeps the NUL. */
	bool ended = text.size == where.size && !text.data[text.size - 1] &&
		     view->style->escape == ESCAPE_OCTAL;

	print_quoted(view, text.data, MIN(text.size - ended, view->style->string_limit), !ended);
	return true;
}

bool payload_c_string(struct view *view, const struct payload *payload, struct region where)
{
	struct span text = region_start(view, where);
	size_t length = text.data ? strnlen((const char *)text.data, text.size) : 0;

	(void)payload;
	if (text.data)
		print_quoted(view, text.data, MIN(length, view->style->string_limit),
			     length == text.size);
	return true;
}
