/* Prints an io_uring operation: its row's arguments, between its user_data and its extras. */
#include <linux/io_uring.h>

#include "syscalls/newest.h"
#include "syscalls/print.h"
#include "syscalls/uring.h"
#include "syscalls/view.h"

#define EXTRAS_MAX 12
/* As a place to go on from: everything has been printed. */
#define ALL_PRINTED UINT8_MAX

static CONSTANTS(completion_flags, "IORING_CQE_F_", IORING_CQE_F_BUFFER, IORING_CQE_F_MORE,
		 IORING_CQE_F_SOCK_NONEMPTY, IORING_CQE_F_NOTIF, IORING_CQE_F_BUF_MORE,
		 IORING_CQE_F_SKIP, IORING_CQE_F_32);

static const struct item user_data = HEX(user_data, .size = 8);
static const struct item group = UINT(buf_group);
static const struct item flags = FLAGS(cqe_flags, completion_flags);
static const struct item buffer = UINT(buffer);

struct extras {
	const struct item *items[EXTRAS_MAX];
	uint64_t values[EXTRAS_MAX];
	unsigned count;
};

static void add(struct extras *extras, const struct item *item, uint64_t value)
{
	extras->items[extras->count] = item;
	extras->values[extras->count++] = value;
}

static void add_members(struct extras *extras, const struct item *member, struct uring_entry entry)
{
	for (; member && member->name; member++) {
		uint64_t value =
			uring_argument(&entry, (struct uring_field){(uint8_t)member->offset,
								    (uint8_t)member->size, 0});

		if (value)
			add(extras, member, value);
	}
}

static struct extras extras_of(const struct call *call)
{
	const struct uring_operation *operation = uring_operation(call->nr);
	uint32_t told = call->uring->completion_flags;
	struct uring_entry entry = call->uring->entry;
	struct extras extras = {0};

	add_members(&extras, operation ? operation->extras : NULL, entry);
	if (entry.flags & IOSQE_BUFFER_SELECT)
		add(&extras, &group, entry.buf_index);
	if (entry.flags & IOSQE_BUFFER_SELECT || call->nr == IORING_OP_PROVIDE_BUFFERS ||
	    call->nr == IORING_OP_REMOVE_BUFFERS)
		entry.buf_index = 0;
	add_members(&extras, uring_common_extras, entry);
	if (told)
		add(&extras, &flags, told & IORING_CQE_F_BUFFER ? (uint16_t)told : told);
	if (told & IORING_CQE_F_BUFFER)
		add(&extras, &buffer, told >> IORING_CQE_BUFFER_SHIFT);
	return extras;
}

static void put_labelled(struct view *view, const char *before, const struct item *item,
			 uint64_t value)
{
	put(view, before);
	put(view, item->name);
	put(view, "=");
	item->type->print(view, item, value);
}

static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	struct view view = {.out = out, .call = call, .style = style};

	if (first == ALL_PRINTED)
		return first;
	if (!first) {
		put_labelled(&view, "", &user_data, call->uring->entry.user_data);
		put(&view, call->uring->arg_count ? ", " : "");
		first = 1;
	}
	if (call->uring->arg_count)
		first = 1 + syscall_printer.arguments(out, call, first - 1, style);
	if (call->end == CALL_OPEN)
		return first;
	struct extras extras = extras_of(call);

	for (unsigned i = 0; i < extras.count; i++)
		put_labelled(&view, ", ", extras.items[i], extras.values[i]);
	return ALL_PRINTED;
}

static void print_result(struct text *out, const struct call *call, const struct style *style)
{
	if (call->ret < 0 ? !call->error : call->uring->fills_slot)
		text_int(out, call->ret);
	else
		syscall_printer.result(out, call, style);
}

static bool fill_value(struct value *out, const struct call *call, const struct style *style,
		       const struct item *item, uint64_t value)
{
	out->name = item->name;
	out->cut = false;
	out->text.len = 0;
	item->type->print(&(struct view){.out = &out->text, .call = call, .style = style}, item,
			  value);
	out->kind = syscall_settle_kind(&out->text,
					item->type == &as_hex ? VALUE_POINTER : item->type->kind);
	return true;
}

static bool argument_value(struct value *out, const struct call *call, unsigned index,
			   const struct style *style)
{
	if (!index)
		return fill_value(out, call, style, &user_data, call->uring->entry.user_data);
	if (index <= URING_ARGUMENTS) {
		if (!syscall_printer.argument(out, call, index - 1, style))
			out->kind = VALUE_NONE;
		return true;
	}
	struct extras extras = extras_of(call);

	index -= 1 + URING_ARGUMENTS;
	return index < extras.count &&
	       fill_value(out, call, style, extras.items[index], extras.values[index]);
}

static void result_value(struct value *out, const struct call *call, const struct style *style)
{
	syscall_printer.result_value(out, call, style);
}

const struct call_printer uring_printer = {
	.arguments = print_arguments,
	.result = print_result,
	.argument = argument_value,
	.result_value = result_value,
};
