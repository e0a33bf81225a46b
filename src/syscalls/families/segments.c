/* x86's segment descriptors. */
#include "syscalls/families.h"

#define ERRNO_MAX 4095

/* As in asm/ldt.h, which an Arm machine does not have. */
struct descriptor {
	uint32_t entry_number, base_addr, limit, bits;
};

static const struct {
	const char *label;
	uint8_t shift, mask;
} bit_fields[] = {
	{", seg_32bit=", 0, 1},
	{", contents=", 1, 3},
	{", read_exec_only=", 3, 1},
	{", limit_in_pages=", 4, 1},
	{", seg_not_present=", 5, 1},
	{", useable=", 6, 1},
	{", lm=", 7, 1},
};

static void print_entry_number(struct view *view, uint32_t number)
{
	print_int(view, "{entry_number=", number == UINT32_MAX ? -1 : (int64_t)number);
}

static void print_descriptor(struct view *view, const void *bytes)
{
	const struct descriptor *descriptor = bytes;
	/* Only 64-bit code has the last. */
	size_t count = COUNT_OF(bit_fields) - (view_word(view) == sizeof(uint32_t));

	print_entry_number(view, descriptor->entry_number);
	print_padded_hex(view, ", base_addr=", descriptor->base_addr, 8);
	print_padded_hex(view, ", limit=", descriptor->limit, 8);
	for (size_t i = 0; i < count; i++)
		print_uint(view, bit_fields[i].label,
			   descriptor->bits >> bit_fields[i].shift & bit_fields[i].mask);
	put(view, "}");
}

static OBJECT(a_descriptor, sizeof(struct descriptor), print_descriptor);

SHOW(show_table)
{
	if (view_length(view, item) == sizeof(struct descriptor))
		print_pointer(view, &a_descriptor, value);
	else
		print_address(view, value);
}

PLAN(plan_table)
{
	plan_object(plan, &a_descriptor);
}

SHOW(show_asked_descriptor)
{
	uint32_t number;

	if (view_succeeded(view)) {
		print_pointer(view, &a_descriptor, value);
	} else if (view_peek(view, MEMORY_BEFORE, value, &number, sizeof(number))) {
		print_entry_number(view, number);
		put(view, ", ...}");
	} else {
		print_address(view, value);
	}
}

PLAN(plan_asked_descriptor)
{
	plan_object(plan, &a_descriptor);
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, sizeof(uint32_t));
}

SHOW(show_chosen_entry)
{
	uint32_t number;

	text_uint(view->out, value);
	if (view_peek(view, MEMORY_AFTER, view->args[0], &number, sizeof(number))) {
		print_uint(view, " (entry_number=", number);
		put(view, ")");
	}
}

PLAN(plan_chosen_entry)
{
	plan->base.address = operand_argument(plan, 0);
	plan_bytes(plan, sizeof(uint32_t));
}

/* modify_ldt() returns an int, so to a 64-bit program an error looks like a large number. */
SHOW(show_int_result)
{
	int error = -(int)(uint32_t)value;

	text_uint(view->out, value);
	if (value > INT32_MAX && value >= (uint32_t)-ERRNO_MAX && errno_name(error))
		text_printf(view->out, " %s (%s)", errno_name(error), strerror(error));
}

SHOW(show_thread_storage)
{
	if (view->call->abi == ABI_I386)
		print_pointer(view, &a_descriptor, value);
	else
		print_address(view, value);
}

PLAN(plan_thread_storage)
{
	if (plan->abi == ABI_I386)
		plan_object(plan, &a_descriptor);
}

POINTER_TYPE(as_thread_storage, show_thread_storage, plan_thread_storage);
static POINTER_TYPE(as_table, show_table, plan_table);
static POINTER_TYPE(as_asked_descriptor, show_asked_descriptor, plan_asked_descriptor);
static POINTER_TYPE(as_chosen_entry, show_chosen_entry, plan_chosen_entry);
static TEXT_TYPE(as_int_result, show_int_result);

static const struct row rows[] = {
	CALL(modify_ldt, 0, RET(as_int_result), INT(func),
	     ARG(ptr, as_table, .length = 2, .flow = FLOW_REWRITTEN), ULONG(bytecount)),
	CALL(set_thread_area, 0, RET(as_chosen_entry),
	     IN(u_info, a_descriptor, .flow = FLOW_REWRITTEN)),
	CALL(get_thread_area, 0, RET_INT, ARG(u_info, as_asked_descriptor, .flow = FLOW_BOTH)),
};

FAMILY(segments_family, rows);
