#include "syscalls/members.h"

#include <sys/param.h>

#include "syscalls/syscall.h"

size_t version_size(const struct object *object, uint64_t size)
{
	for (const struct item *member = object->members; member->name; member++)
		if (member->later && member->offset >= size)
			return member->offset;
	return object->size;
}

void print_name_comment(struct view *view, const struct constants *table, uint64_t value)
{
	size_t start = view->out->len;

	put(view, " /* ");
	if (view->style->constants != CONSTANTS_RAW && constant_put_name(view->out, table, value))
		put(view, " */");
	else
		view->out->len = start;
}

SHOW(show_uuid)
{
	for (unsigned i = 0; i < item->size; i++)
		text_printf(view->out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
			    view->member[i]);
}

/* All the bytes of a member as a string, or as many as its length says. */
SHOW(show_bytes)
{
	print_quoted(view, view->member,
		     item->length_size ? MIN(view_length(view, item), item->size) : item->size,
		     false);
}

void print_bounded_string(struct view *view, uint64_t address, uint64_t room)
{
	bool cut;
	struct span text = memory_string(&view->call->memory, view->time, address, &cut);

	if (!room)
		print_buffer(view, address, 0);
	else if (text.data && text.size >= room && room <= view->style->string_limit)
		print_quoted(view, text.data, room, true);
	else
		print_string(view, address, view->style->string_limit);
}

SHOW(show_bounded_string)
{
	print_bounded_string(view, value, view_length(view, item));
}

SHOW(show_fixed_buffer)
{
	print_buffer(view, value, item->object->size);
}

SHOW(show_fixed_binary)
{
	print_binary(view, value, item->object->size);
}

PLAN(plan_fixed_buffer)
{
	plan_elements(plan, (struct operand){0}, 1,
		      MIN(item->object->size, plan_buffer_size(plan)));
}

/* An array that only -v looks into. */
SHOW(show_detailed_array)
{
	if (view_abbreviated(view))
		print_address(view, value);
	else
		as_array.print(view, item, value);
}

void plan_detailed_array(struct plan *plan, const struct item *item)
{
	if (!plan->abbreviated)
		as_array.plan(plan, item);
}

/* An int in decimal, of which a value with no name gets the table's comment. */
SHOW(show_decimal_choice)
{
	size_t start = view->out->len;

	if (constant_put_name(view->out, item->constants, value)) {
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_uint);
		return;
	}
	text_int(view->out, (int32_t)value);
	if (view->style->constants != CONSTANTS_RAW)
		text_printf(view->out, " /* %s */", item->constants->unknown);
}

/* An unsigned int, of which -1 stands for none. */
SHOW(show_id)
{
	text_int(view->out, value == UINT32_MAX ? -1 : (int64_t)value);
}

/* An int that is 0 or a negated errno. */
SHOW(show_error)
{
	if ((int32_t)value < 0)
		print_error_number(view, -(uint32_t)value, true);
	else
		text_int(view->out, (int32_t)value);
}

SHOW(show_kernel_version)
{
	size_t start = view->out->len;

	print_uint(view, "KERNEL_VERSION(", value >> 16);
	print_uint(view, ", ", value >> 8 & 0xff);
	print_uint(view, ", ", value & 0xff);
	put(view, ")");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

SHOW(show_list)
{
	const uint8_t *first = view->member;
	uint64_t count = item->size / item->object->size;

	if (item->length_size)
		count = MIN(count, view_length(view, item));
	uint64_t shown = MIN(count, view_array_limit(view));

	put(view, "[");
	for (uint64_t i = 0; i < shown; i++) {
		print_object(view, item->object, first + i * item->object->size);
		put(view, i + 1 < count ? ", " : "");
	}
	put(view, shown < count ? "...]" : "]");
}

/* The pointer to a bare object prints the brackets. */
SHOW(show_bare_elements)
{
	struct text *out = view->out;
	size_t start = out->len;

	show_list(view, item, value);
	out->len -= 2;
	memmove(out->data + start, out->data + start + 1, out->len - start);
}

POINTER_TYPE(as_bounded_string, show_bounded_string, plan_limited_string);
POINTER_TYPE(as_detailed_array, show_detailed_array, plan_detailed_array);
TEXT_TYPE(as_decimal_choice, show_decimal_choice);
const struct type as_id = {.print = show_id, .kind = VALUE_NUMBER};
FLAT_TYPE(as_fixed_buffer, show_fixed_buffer, plan_fixed_buffer);
FLAT_TYPE(as_fixed_binary, show_fixed_binary, plan_fixed_buffer);
TEXT_TYPE(as_uuid, show_uuid);
TEXT_TYPE(as_bytes, show_bytes);
TEXT_TYPE(as_error, show_error);
TEXT_TYPE(as_kernel_version, show_kernel_version);
const struct type as_list = {.print = show_list, .kind = VALUE_TEXT, .embeds = true};
const struct type as_bare_elements = {
	.print = show_bare_elements, .kind = VALUE_TEXT, .embeds = true};

SCALAR(a_byte, 1, as_unsigned);
SCALAR(a_ushort, 2, as_unsigned);
SCALAR(an_i64, 8, as_signed);
SCALAR(a_hex_byte, 1, as_hex);
SCALAR(a_hex_short, 2, as_hex);
SCALAR(a_hex_int, 4, as_hex);
SCALAR(a_hex_u64, 8, as_hex);
