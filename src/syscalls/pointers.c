/* The types that point at strings, buffers, structs and arrays. */
#include <limits.h>

#include "syscalls/view.h"

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

bool view_abbreviated(const struct view *view)
{
	return syscall_set_has(&view->style->abbreviated, view->call->syscall);
}

bool view_decodes(const struct view *view)
{
	return view->call->abi == host_arch.native &&
	       syscall_set_has(&view->style->verbose, view->call->syscall);
}

/* Nothing can ever be captured at NULL, in the kernel, or from a 32-bit program. */
static void note_missing(struct view *view, uint64_t address)
{
	if (address && (address & ~abi_tag_mask(view->call->abi)) < host_arch.user_end &&
	    view->call->abi == host_arch.native)
		view->missing = true;
}

static struct span view_struct(struct view *view, enum memory_time time, uint64_t address,
			       size_t size)
{
	if (!address || !view_decodes(view))
		return (struct span){0};
	struct span span = memory_at(&view->call->memory, time, address);

	if (span.data && span.size >= size)
		return span;
	note_missing(view, address);
	return (struct span){0};
}

bool view_peek(struct view *view, enum memory_time time, uint64_t address, void *out, size_t size)
{
	struct span span = view_struct(view, time, address, size);

	if (span.data)
		memcpy(out, span.data, size);
	return span.data;
}

bool view_read(struct view *view, uint64_t address, void *out, size_t size)
{
	if (view_peek(view, view->time, address, out, size))
		return true;
	print_address(view, address);
	return false;
}

void print_quoted(struct view *view, const void *bytes, size_t size, bool cut)
{
	if (view->value && !view->out->len) {
		view->value->kind = VALUE_STRING;
		view->value->cut = cut;
		text_add(view->out, bytes, size);
		return;
	}
	escape_quoted(view->out, bytes, size, cut, view->style->escape);
}

/* Finds what -s shows of a buffer, or prints its address and returns false. */
static bool find_buffer(struct view *view, uint64_t address, uint64_t size, struct span *span)
{
	size_t wanted = smaller(size, view->style->string_limit);

	*span = memory_at(&view->call->memory, view->time, address);
	if (!address || (wanted && !span->data)) {
		note_missing(view, address);
		print_address(view, address);
		return false;
	}
	span->size = smaller(span->size, wanted);
	return true;
}

void print_buffer(struct view *view, uint64_t address, uint64_t size)
{
	struct span span;

	if (find_buffer(view, address, size, &span))
		print_quoted(view, span.data, span.size, span.size < size);
}

void print_string(struct view *view, uint64_t address, size_t limit)
{
	bool cut;
	struct span span = memory_string(&view->call->memory, view->time, address, &cut);

	if (!address || !span.data) {
		note_missing(view, address);
		print_address(view, address);
		return;
	}
	print_quoted(view, span.data, smaller(span.size, limit), cut || span.size > limit);
}

static void print_member(struct view *view, const struct item *member, const uint8_t *bytes)
{
	uint64_t value = 0;

	view->member = bytes + member->offset;
	memcpy(&value, view->member, smaller(member->size, sizeof(value)));
	member->type->print(view, member, value);
}

static uint32_t first_word(const void *bytes)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return word;
}

void print_object(struct view *view, const struct object *object, const void *bytes)
{
	const char *separator = "{";
	bool skipped = false;

	if (object->print) {
		object->print(view, bytes);
		return;
	}
	if (object->bare) {
		print_member(view, object->members, bytes);
		return;
	}
	for (const struct item *member = object->members; member->name; member++) {
		if (member->detail && view_abbreviated(view)) {
			skipped = true;
			continue;
		}
		if (member->if_bits && !(first_word(bytes) & member->if_bits))
			continue;
		put(view, separator);
		put(view, member->name);
		put(view, "=");
		print_member(view, member, bytes);
		separator = ", ";
	}
	put(view, skipped ? ", ...}" : "}");
}

void print_pointer(struct view *view, const struct object *object, uint64_t address)
{
	struct span span = view_struct(view, view->time, address, object->size);

	if (!span.data) {
		print_address(view, address);
		return;
	}
	put(view, object->bare ? "[" : "");
	print_object(view, object, span.data);
	put(view, object->bare ? "]" : "");
}

void print_array(struct view *view, const struct object *object, uint64_t address, uint64_t count)
{
	if (address && !count) {
		put(view, "[]");
		return;
	}
	struct span span = view_struct(view, view->time, address, object->size);
	uint64_t shown = smaller(count, span.size / object->size);

	if (!span.data) {
		print_address(view, address);
		return;
	}
	if (view_abbreviated(view))
		shown = smaller(shown, view->style->string_limit);
	put(view, "[");
	for (uint64_t i = 0; i < shown; i++) {
		print_object(view, object, span.data + i * object->size);
		put(view, i + 1 < count ? ", " : "");
	}
	put(view, shown < count ? "...]" : "]");
}

static uint64_t buffer_length(const struct view *view, const struct item *item)
{
	uint64_t length = view->args[item->length];

	return item->flow == FLOW_OUT ? smaller(length, (uint64_t)view->call->ret) : length;
}

SHOW(show_path)
{
	print_string(view, value, PATH_MAX - 1);
}

SHOW(show_string)
{
	print_string(view, value, view->style->string_limit);
}

SHOW(show_buffer)
{
	print_buffer(view, value, buffer_length(view, item));
}

/* Bytes that are never text, in hex. */
SHOW(show_binary)
{
	uint64_t size = buffer_length(view, item);
	struct span span;

	if (find_buffer(view, value, size, &span))
		escape_quoted(view->out, span.data, span.size, span.size < size, ESCAPE_HEX_ALL);
}

/* A path that the call wrote, with its NUL. */
SHOW(show_text_out)
{
	print_string(view, value, smaller((uint64_t)view->call->ret, PATH_MAX - 1));
}

/* A member that is an array of char. */
SHOW(show_chars)
{
	size_t size = strnlen((const char *)view->member, item->size);

	print_quoted(view, view->member, size, size == item->size);
}

SHOW(show_pointer)
{
	print_pointer(view, item->object, value);
}

SHOW(show_array)
{
	uint64_t count = item->length == LENGTH_RESULT ? (uint64_t)view->call->ret
						       : view->args[item->length];

	print_array(view, item->object, value, (uint32_t)count);
}

SHOW(show_struct)
{
	print_object(view, item->object, view->member);
}

SHOW(show_changed_length)
{
	int32_t before;
	int32_t after;
	bool has_after = view_succeeded(view) && view_peek(view, MEMORY_AFTER, value, &after, 4);

	/* Half of the story would read as a length that did not change. */
	if (!view_peek(view, MEMORY_BEFORE, value, &before, 4) ||
	    (view_succeeded(view) && !has_after)) {
		print_address(view, value);
		return;
	}
	print_int(view, "[", before);
	if (has_after && after != before)
		print_int(view, " => ", after);
	put(view, "]");
}

PLAN(plan_path)
{
	plan_string(plan, PATH_MAX - 1);
}

PLAN(plan_limited_string)
{
	plan_string(plan, plan->style->string_limit);
}

PLAN(plan_counted_buffer)
{
	plan_buffer(plan, operand_argument(plan, item->length));
}

PLAN(plan_pointer)
{
	plan_bytes(plan, item->object->size);
}

PLAN(plan_array)
{
	size_t unit = item->object->size;

	plan_elements(plan, operand_int(plan, item->length), unit, plan_array_limit(plan, unit));
}

PLAN(plan_changed_length)
{
	plan_bytes(plan, sizeof(int32_t));
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, sizeof(int32_t));
}

FLAT_TYPE(as_path, show_path, plan_path);
FLAT_TYPE(as_name, show_path, plan_path);
FLAT_TYPE(as_string, show_string, plan_limited_string);
FLAT_TYPE(as_buffer, show_buffer, plan_counted_buffer);
FLAT_TYPE(as_binary, show_binary, plan_counted_buffer);
FLAT_TYPE(as_text_out, show_text_out, plan_path);
POINTER_TYPE(as_pointer, show_pointer, plan_pointer);
POINTER_TYPE(as_array, show_array, plan_array);
POINTER_TYPE(as_changed_length, show_changed_length, plan_changed_length);
TEXT_TYPE(as_chars, show_chars);
TEXT_TYPE(as_struct, show_struct);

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
SCALAR(a_ulong, 8, as_unsigned);
SCALAR(an_address, 8, as_address);
SCALAR(an_fd, 4, as_fd);
SCALAR(a_uid, 4, as_uid);
OBJECT(fd_pair, 2 * sizeof(int32_t), print_fd_pair);
