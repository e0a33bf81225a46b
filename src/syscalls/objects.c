/* The types that print structs and arrays from the tables of their members. */
#include <sys/param.h>

#include "syscalls/view.h"

/* Room for a struct that has been converted from another ABI. */
struct converted {
	_Alignas(uint64_t) uint8_t bytes[LAYOUT_SIZE_MAX];
};

static bool is_native(const struct view *view)
{
	return view->call->abi == host_arch.native;
}

static size_t size_in_target(const struct view *view, const struct object *object)
{
	return is_native(view) ? object->size : layout_size(object, view_dialect(view));
}

bool view_load(struct view *view, enum memory_time time, uint64_t address,
	       const struct object *object, void *out)
{
	struct span span = view_struct(view, time, address, size_in_target(view, object));

	if (span.data)
		layout_convert(object, view_dialect(view), span.data, out);
	return span.data;
}

bool view_load_sized(struct view *view, enum memory_time time, uint64_t address,
		     const struct object *object, uint64_t size, void *out)
{
	struct converted padded = {0};

	if (size < object->least || object->size > sizeof(padded) ||
	    !view_peek(view, time, address, &padded, MIN(size, size_in_target(view, object))))
		return false;
	layout_convert(object, view_dialect(view), &padded, out);
	return true;
}

void print_member(struct view *view, const struct item *member, const void *bytes)
{
	/* A member of no size stands for a pointer to its own place. */
	uint64_t value = member->size ? 0 : view->address + member->offset;

	view->record = bytes;
	view->member = view->record + member->offset;
	memcpy(&value, view->member, MIN(member->size, sizeof(value)));
	member->type->print(view, member, value);
}

static bool is_zero(const uint8_t *bytes, size_t size)
{
	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static bool is_on_side(const struct view *view, const struct item *member)
{
	return member->side != (view->time == MEMORY_AFTER ? SIDE_BEFORE : SIDE_AFTER);
}

bool view_shows(const struct view *view, const struct item *member, const void *bytes)
{
	uint32_t first_word = 0;

	if (member->if_bits)
		memcpy(&first_word, bytes, sizeof(first_word));
	return !member->hidden && is_on_side(view, member) &&
	       (!member->if_bits || first_word & member->if_bits) &&
	       !(member->optional &&
		 is_zero((const uint8_t *)bytes + member->offset, member->size)) &&
	       (!member->shown || member->shown(bytes));
}

void print_members(struct view *view, const struct object *object, const void *bytes, size_t size)
{
	const char *separator = "";
	bool skipped = false;

	for (const struct item *member = object->members; member->name; member++) {
		if (member->detail && view_abbreviated(view)) {
			skipped |= is_on_side(view, member) &&
				   (!member->shown || member->shown(bytes));
			continue;
		}
		if ((member->size && member->offset >= size) || !view_shows(view, member, bytes))
			continue;
		put(view, separator);
		put(view, member->name);
		put(view, *member->name ? "=" : "");
		print_member(view, member, bytes);
		separator = ", ";
	}
	if (skipped)
		put(view, ", ...");
}

void print_object(struct view *view, const struct object *object, const void *bytes)
{
	if (object->print) {
		object->print(view, bytes);
	} else if (object->bare) {
		print_member(view, object->members, bytes);
	} else {
		put(view, "{");
		print_members(view, object, bytes, object->size);
		put(view, "}");
	}
}

void print_captured(struct view *view, const struct object *object, const void *bytes)
{
	struct converted own;

	/* The copy also aligns the struct, for a function that looks at its members. */
	if (object->size <= sizeof(own)) {
		if (is_native(view))
			memcpy(&own, bytes, object->size);
		else
			layout_convert(object, view_dialect(view), bytes, &own);
		bytes = &own;
	}
	print_object(view, object, bytes);
}

void print_pointer(struct view *view, const struct object *object, uint64_t address)
{
	struct span span = view_struct(view, view->time, address, size_in_target(view, object));

	if (!span.data) {
		print_address(view, address);
		return;
	}
	uint64_t outer = view->address;

	view->address = address;
	put(view, object->bare ? "[" : "");
	print_captured(view, object, span.data);
	view->address = outer;
	put(view, object->bare ? "]" : "");
}

void print_unknown_tail(struct view *view, uint64_t address, uint64_t known, uint64_t size)
{
	size = MIN(size, SIZED_MAX);
	if (size <= known)
		return;
	size_t length = size - known;
	size_t shown = MIN(length, view->style->string_limit);
	struct span tail = view_struct(view, view->time, address + known, length);

	if (!tail.data) {
		put(view, ", ???");
	} else if (!is_zero(tail.data, length)) {
		print_uint(view, ", /* bytes ", known);
		print_uint(view, "..", size - 1);
		put(view, " */ ");
		escape_quoted(view->out, tail.data, shown, shown < length, ESCAPE_HEX_ALL);
	}
}

void print_sized(struct view *view, const struct object *object, uint64_t address, uint64_t size)
{
	size_t known = size_in_target(view, object);
	struct converted own;

	if (!view_load_sized(view, view->time, address, object, size, &own)) {
		print_address(view, address);
		return;
	}
	put(view, "{");
	print_members(view, object, &own, size < known ? size : object->size);
	print_unknown_tail(view, address, known, size);
	put(view, "}");
}

uint64_t view_array_limit(const struct view *view)
{
	return view_abbreviated(view) ? view->style->string_limit : UINT64_MAX;
}

void print_gap(struct view *view, uint64_t address)
{
	print_hex(view, " /* ", address);
	put(view, " */");
}

void print_list_cut(struct view *view, uint64_t next, size_t unit, bool at_limit)
{
	bool begins_page = (next - 1) / SMALLEST_PAGE != (next + unit - 1) / SMALLEST_PAGE;

	put(view, "...");
	if (!at_limit ||
	    (begins_page && memory_at(&view->call->memory, view->time, next).size < unit))
		print_gap(view, next);
}

void print_array_up_to(struct view *view, const struct object *object, uint64_t address,
		       uint64_t count, uint64_t limit)
{
	if (address && !count) {
		put(view, "[]");
		return;
	}
	size_t unit = size_in_target(view, object);
	struct span span = view_struct(view, view->time, address, unit);
	uint64_t shown = MIN(MIN(count, limit), span.size / unit);

	if (!span.data || !view_fits(address, count, unit)) {
		print_address(view, address);
		return;
	}
	put(view, "[");
	for (uint64_t i = 0; i < shown; i++) {
		print_captured(view, object, span.data + i * unit);
		put(view, i + 1 < count ? ", " : "");
	}
	if (shown < count)
		print_list_cut(view, address + shown * unit, unit, shown == limit);
	put(view, "]");
}

void print_array(struct view *view, const struct object *object, uint64_t address, uint64_t count)
{
	print_array_up_to(view, object, address, count, view_array_limit(view));
}

SHOW(show_pointer)
{
	print_pointer(view, item->object, value);
}

SHOW(show_array)
{
	uint64_t count = view_length(view, item);
	bool is_long = !item->length_size && view->long_args >> item->length & 1;

	print_array(view, item->object, value, is_long ? count : (uint32_t)count);
}

SHOW(show_sized)
{
	print_sized(view, item->object, value, view_length(view, item));
}

SHOW(show_self_sized)
{
	uint32_t size;

	if (value && view_peek(view, view->time, value + item->length_offset, &size, sizeof(size)))
		print_sized(view, item->object, value, size ? size : item->object->least);
	else
		print_address(view, value);
}

SHOW(show_struct)
{
	print_object(view, item->object, view->member);
}

SHOW(show_elements)
{
	const uint8_t *first = view->member;

	put(view, "[");
	for (size_t at = 0; at + item->object->size <= item->size; at += item->object->size) {
		put(view, at ? ", " : "");
		print_object(view, item->object, first + at);
	}
	put(view, "]");
}

void plan_pointed_object(struct plan *plan, const struct item *item)
{
	plan_object(plan, item->object);
}

void plan_counted_array(struct plan *plan, const struct item *item)
{
	struct operand count = operand_length(plan, item);

	count.mask = UINT32_MAX;
	plan_array(plan, item->object, count);
}

PLAN(plan_sized_by_length)
{
	plan_sized(plan, item->object, operand_length(plan, item));
}

PLAN(plan_self_sized)
{
	plan_bytes(plan, item->object->least);
	plan_sized(plan, item->object, operand_own(item->length_offset, sizeof(uint32_t)));
}

POINTER_TYPE(as_pointer, show_pointer, plan_pointed_object);
POINTER_TYPE(as_array, show_array, plan_counted_array);
POINTER_TYPE(as_sized, show_sized, plan_sized_by_length);
POINTER_TYPE(as_self_sized, show_self_sized, plan_self_sized);
const struct type as_struct = {.print = show_struct, .kind = VALUE_TEXT, .embeds = true};
const struct type as_elements = {.print = show_elements, .kind = VALUE_TEXT, .embeds = true};

static void print_fd_pair(struct view *view, const void *bytes)
{
	int32_t fds[2];

	memcpy(fds, bytes, sizeof(fds));
	put(view, "[");
	print_fd(view, fds[0]);
	put(view, ", ");
	print_fd(view, fds[1]);
	put(view, "]");
}

SCALAR(an_int, 4, as_signed);
SCALAR(a_uint, 4, as_unsigned);
SCALAR(a_u64, 8, as_unsigned);
WORD_SCALAR(a_long, as_signed);
WORD_SCALAR(a_ulong, as_unsigned);
WORD_SCALAR(an_address, as_address);
SCALAR(an_fd, 4, as_fd);

static SCALAR(a_short_uid, 2, as_uid);

static const struct object *uid_layout(struct dialect dialect)
{
	return dialect.short_ids ? &a_short_uid : NULL;
}

const struct object a_uid = {.size = sizeof(uint32_t),
			     .members = ITEMS(ARG(value, as_uid, .size = 4, .align = 4)),
			     .layout = uid_layout,
			     .bare = true};

struct fd_pair {
	int32_t first, second;
};

#define RECORD struct fd_pair
const struct object fd_pair = {MEMBERS(MEMBER(first, as_fd), MEMBER(second, as_fd)),
			       .print = print_fd_pair};
#undef RECORD
