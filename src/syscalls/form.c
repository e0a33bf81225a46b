/* Matches a call's registers with the items of its row. */
#include "model/uring.h"
#include "syscalls/inner.h"
#include "syscalls/view.h"

#define REGISTERS 6

static const struct item *const packed = ITEMS(ARG(arguments, as_awaited));

static const struct item *choose(const struct variants *variants, enum abi abi,
				 const uint64_t *registers, struct form *form)
{
	uint32_t command = (uint32_t)registers[variants->arg] & variants->mask;

	/* A command that is a long must match in all of its bits. */
	if (variants->mask == UINT32_MAX && variants->arg < form->count &&
	    !form->items[variants->arg]->size && abi_word_size(abi) == 8 &&
	    registers[variants->arg] != command)
		return variants->otherwise;
	for (size_t i = 0; i < variants->count; i++) {
		const struct variant *variant = &variants->cases[i];

		if (layout_command(variants, i, abi) == command && !(variant->absent >> abi & 1)) {
			form->result = variant->result ? variant->result : form->result;
			return variant->args;
		}
	}
	return variants->otherwise;
}

static void narrow_arguments(struct view *view, const struct form *form, const uint64_t *registers)
{
	const struct call *call = view->call;
	uint8_t first[REGISTERS];

	layout_registers(call->abi, form->items, form->count, first);
	for (unsigned i = 0; i < REGISTERS; i++) {
		view->args[i] = first[i] < REGISTERS ? (uint32_t)registers[first[i]] : 0;
		if (i < form->count && form->items[i]->size == 8 && first[i] + 1 < REGISTERS)
			view->args[i] |= registers[first[i] + 1] << 32;
	}
}

static void swap_clone_arguments(struct view *view)
{
	uint64_t tls = view->args[CLONE_ARG_CHILD_TID];

	view->args[CLONE_ARG_CHILD_TID] = view->args[CLONE_ARG_TLS];
	view->args[CLONE_ARG_TLS] = tls;
}

void view_open(struct view *view, struct form *form, const struct call *call)
{
	const struct row *row = syscall_row(call->syscall);
	const struct item *item = row->args;
	/* An entry of io_uring is the same in every ABI. */
	bool native = call->abi == host_arch.native || call->uring;
	const uint64_t *registers = call->args;
	uint64_t unpacked[REGISTERS];

	form->count = 0;
	form->result = call->args_unknown && row->result != RET_HEX ? RET_INT : row->result;
	if (!native && abi_packs_arguments(call->abi, call->nr)) {
		if (syscall_unpack(call, call->syscall, call->args[0], unpacked))
			registers = unpacked;
		else
			item = packed;
	}
	while (!call->args_unknown && item->name && form->count < FORM_ITEMS_MAX) {
		if (item->type)
			form->items[form->count++] = item++;
		else
			item = choose(item->variants, call->abi, registers, form);
	}
	if (call->uring && form->count > call->uring->arg_count)
		form->count = call->uring->arg_count;
	view->call = call;
	view->long_args = 0;
	for (unsigned i = 0; i < form->count && i < REGISTERS; i++)
		if (form->items[i]->type == &as_unsigned && !form->items[i]->size &&
		    !form->items[i]->source)
			view->long_args |= 1U << i;
	memcpy(view->args, call->args, sizeof(view->args));
	if (!native && abi_word_size(call->abi) == 4)
		narrow_arguments(view, form, registers);
	if (!native && abi_swaps_clone_arguments(call->abi) &&
	    !strcmp(syscall_name(call->syscall), "clone"))
		swap_clone_arguments(view);
}

unsigned view_width(const struct view *view, const struct item *item)
{
	return item->size ? item->size : abi_word_size(view->call->abi);
}

unsigned view_word(const struct view *view)
{
	return abi_word_size(view->call->abi);
}

struct dialect view_dialect(const struct view *view)
{
	const struct call *call = view->call;

	return call->syscall ? syscall_dialect(call->syscall, call->abi)
			     : (struct dialect){.abi = call->abi};
}

uint64_t view_length(const struct view *view, const struct item *item)
{
	uint64_t length = 0;

	if (!item->length_size)
		return item->length == LENGTH_RESULT ? (uint64_t)view->call->ret
						     : view->args[item->length];
	memcpy(&length, view->record + item->length_offset, item->length_size);
	return length;
}

uint64_t view_argument(const struct view *view, const struct item *item, unsigned index)
{
	unsigned place = item->source ? item->source - 1U : index;
	uint64_t value = place < REGISTERS ? view->args[place] : 0;

	return item->size && item->size < 8 ? value & ((UINT64_C(1) << item->size * 8) - 1) : value;
}
