/* Matches a call's registers with the items of its row. */
#include "syscalls/view.h"

#define REGISTERS 6

static const struct item *const packed = ITEMS(PTR(arguments));
static const struct item *const foreign =
	ITEMS(HEX(arg1), HEX(arg2), HEX(arg3), HEX(arg4), HEX(arg5), HEX(arg6));

static const struct item *choose(const struct variants *variants, const struct call *call,
				 struct form *form)
{
	uint32_t command = (uint32_t)call->args[variants->arg] & variants->mask;

	for (size_t i = 0; i < variants->count; i++) {
		const struct variant *variant = &variants->cases[i];

		if (variant->command == command) {
			form->result = variant->result ? variant->result : form->result;
			return variant->args;
		}
	}
	return variants->otherwise;
}

static void narrow_arguments(struct view *view, const struct form *form)
{
	const struct call *call = view->call;
	unsigned next = 0;

	memset(view->args, 0, sizeof(view->args));
	for (unsigned i = 0; i < REGISTERS && next < REGISTERS; i++) {
		bool pair = i < form->count && form->items[i]->size == 8;

		if (pair && !form->items[i]->halves && abi_aligns_pairs(call->abi))
			next += next & 1;
		if (next < REGISTERS)
			view->args[i] = (uint32_t)call->args[next++];
		if (pair && next < REGISTERS)
			view->args[i] |= call->args[next++] << 32;
	}
	for (unsigned i = 0; i < form->count; i++) {
		unsigned source = form->items[i]->source;

		if (source > i + 1)
			view->args[source - 1] = (uint32_t)call->args[source - 1];
	}
	if (abi_swaps_clone_arguments(call->abi) && !strcmp(syscall_name(call->syscall), "clone")) {
		view->args[CLONE_ARG_TLS] = (uint32_t)call->args[CLONE_ARG_CHILD_TID];
		view->args[CLONE_ARG_CHILD_TID] = (uint32_t)call->args[CLONE_ARG_TLS];
	}
}

void view_open(struct view *view, struct form *form, const struct call *call)
{
	const struct row *row = syscall_row(call->syscall);
	const struct item *item = row->args;
	bool native = call->abi == host_arch.native;
	unsigned most = FORM_ITEMS_MAX;

	form->count = 0;
	form->result = call->args_unknown && row->result != RET_HEX ? RET_INT : row->result;
	if (!native && call->abi != host_arch.compat) {
		/* A recording from another kind of machine, whose constants this build lacks. */
		item = foreign;
		most = syscall_arg_count(call->syscall);
		form->result = row->result == RET_HEX ? RET_HEX : RET_INT;
	} else if (!native && abi_packs_arguments(call->abi, call->nr)) {
		item = packed;
	}
	while (!call->args_unknown && item->name && form->count < most) {
		if (item->type)
			form->items[form->count++] = item++;
		else
			item = choose(item->variants, call, form);
	}
	view->call = call;
	memcpy(view->args, call->args, sizeof(view->args));
	if (!native && abi_word_size(call->abi) == 4)
		narrow_arguments(view, form);
}

unsigned view_width(const struct view *view, const struct item *item)
{
	return item->size ? item->size : abi_word_size(view->call->abi);
}

uint64_t view_argument(const struct view *view, const struct item *item, unsigned index)
{
	unsigned place = item->source ? item->source - 1U : index;
	uint64_t value = place < REGISTERS ? view->args[place] : 0;

	return item->size && item->size < 8 ? value & ((UINT64_C(1) << item->size * 8) - 1) : value;
}
