/* The types that point at strings and buffers, and the way to captured memory. */
#include <limits.h>

#include "syscalls/view.h"

static uint64_t smaller(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

bool view_abbreviated(const struct view *view)
{
	return syscall_set_selects(&view->style->abbreviated, view->call->syscall, view->call->abi);
}

bool view_decodes(const struct view *view)
{
	return syscall_set_selects(&view->style->verbose, view->call->syscall, view->call->abi);
}

void view_miss(struct view *view, uint64_t address)
{
	/* Nothing can ever be captured at NULL or in the kernel. */
	if (address && (address & ~abi_tag_mask(view->call->abi)) < host_arch.user_end)
		view->missing = true;
}

struct span view_struct(struct view *view, enum memory_time time, uint64_t address, size_t size)
{
	if (!address || !view_decodes(view))
		return (struct span){0};
	struct span span = memory_at(&view->call->memory, time, address);

	if (span.data && span.size >= size)
		return span;
	view_miss(view, address);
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

/* Whether a call that failed was given memory that ends, with its mapping, after size bytes. */
static bool runs_off_its_page(const struct view *view, uint64_t address, size_t size)
{
	return view->call->error && (address + size) % SMALLEST_PAGE == 0;
}

/* Finds what -s shows of a buffer, or prints its address and returns false. */
static bool find_buffer(struct view *view, uint64_t address, uint64_t size, struct span *span)
{
	size_t wanted = smaller(size, view->style->string_limit);

	*span = memory_at(&view->call->memory, view->time, address);
	if (!address || (wanted && !span->data) || (view_word(view) == 4 && address > UINT32_MAX) ||
	    (span->size < wanted && runs_off_its_page(view, address, span->size))) {
		view_miss(view, address);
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

	if (!address || !span.data ||
	    (cut && span.size <= limit && runs_off_its_page(view, address, span.size))) {
		view_miss(view, address);
		print_address(view, address);
		return;
	}
	print_quoted(view, span.data, smaller(span.size, limit), cut || span.size > limit);
}

static uint64_t buffer_length(const struct view *view, const struct item *item)
{
	uint64_t length = view_length(view, item);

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

void print_binary(struct view *view, uint64_t address, uint64_t size)
{
	struct span span;

	if (find_buffer(view, address, size, &span))
		escape_quoted(view->out, span.data, span.size, span.size < size, ESCAPE_HEX_ALL);
}

SHOW(show_binary)
{
	print_binary(view, value, buffer_length(view, item));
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

	print_quoted(view, view->member, smaller(size, item->size - 1U), size == item->size);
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

/* Memory that has not been captured, and that an open call waits for. */
SHOW(show_awaited)
{
	view_miss(view, value);
	print_address(view, value);
}

PLAN(plan_path)
{
	plan_string(plan, PATH_MAX - 1);
}

void plan_limited_string(struct plan *plan, __attribute__((unused)) const struct item *item)
{
	plan_string(plan, plan->style->string_limit);
}

PLAN(plan_counted_buffer)
{
	plan_buffer(plan, operand_length(plan, item));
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
POINTER_TYPE(as_changed_length, show_changed_length, plan_changed_length);
POINTER_TYPE(as_awaited, show_awaited, NULL);
TEXT_TYPE(as_chars, show_chars);
