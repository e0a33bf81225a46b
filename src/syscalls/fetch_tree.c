/* Walks a row, and has each of its types add to the tree of fetches. */
#include "syscalls/namespaces.h"
#include "syscalls/plan.h"
#include "syscalls/transferred.h"

static void plan_item(struct plan *plan, const struct item *item, unsigned place)
{
	static const enum fetch_when times[] = {
		[FLOW_IN] = FETCH_IN,
		[FLOW_OUT] = FETCH_OUT,
		[FLOW_REWRITTEN] = FETCH_ENTRY,
		[FLOW_BOTH] = FETCH_OUT,
		[FLOW_REMAINDER] = FETCH_OUT_ERROR,
	};
	const struct type *type = item->type;
	struct fetch outer = plan->base;

	if (!type->plan || !(type->flat || plan->structs))
		return;
	plan->base = (struct fetch){
		.when = times[item->flow],
		.parent = outer.parent,
		.address = operand_argument(plan, item->source ? item->source - 1U : place)};
	type->plan(plan, item);
	plan->base = outer;
}

static void plan_result(struct plan *plan, const struct item *result)
{
	struct fetch outer = plan->base;

	plan->base = (struct fetch){
		.when = FETCH_OUT, .parent = outer.parent, .address.base = OPERAND_RESULT};
	if (result && result->type->plan && (plan->structs || result->type->flat))
		result->type->plan(plan, result);
	plan->base = outer;
}

/* From here on the arguments are the count words that this register points at. */
static void plan_packed(struct plan *plan, uint8_t place, unsigned count)
{
	struct fetch words = {.shape = FETCH_ARGUMENTS,
			      .parent = plan->base.parent,
			      .address = {.base = OPERAND_ARGUMENT, .arg = place},
			      .unit = plan_word(plan),
			      .limit = count};

	plan->base.parent = plan_add(plan, words);
}

static void plan_call(struct plan *plan, const struct syscall *syscall);
static void plan_items(struct plan *plan, const struct item *items, unsigned place);

static void plan_inner(struct plan *plan, const struct syscall *inner)
{
	const struct plan outer = *plan;

	plan_packed(plan, 1, syscall_arg_count(inner));
	plan_call(plan, inner);
	struct fetch_tree tree = plan->tree;

	*plan = outer;
	plan->tree = tree;
}

static void plan_variants(struct plan *plan, const struct variants *variants, unsigned place)
{
	struct operand command = operand_argument(plan, variants->arg);
	uint32_t outer = plan->base.parent;

	command.mask = variants->mask;
	uint32_t choice = plan_choice(plan, command);

	for (size_t i = 0; i < variants->count; i++) {
		if (variants->cases[i].absent >> plan->abi & 1)
			continue;
		plan_case(plan, choice, layout_command(variants, i, plan->abi));
		plan_items(plan, variants->cases[i].args, place);
		plan_result(plan, variants->cases[i].result);
		if (variants->cases[i].packed)
			plan_inner(plan, syscall_by_name(variants->cases[i].inner));
	}
	plan_otherwise(plan, choice);
	plan_items(plan, variants->otherwise, place);
	plan->base.parent = outer;
}

/* Each item with memory, as arguments from place on, up to and through any BY_COMMAND. */
static void plan_items(struct plan *plan, const struct item *items, unsigned place)
{
	unsigned count = place;

	for (; items[count - place].type && count < FORM_ITEMS_MAX; count++)
		plan->items[count] = &items[count - place];
	layout_registers(plan->abi, plan->items, count, plan->registers);
	for (; items->type; items++, place++)
		plan_item(plan, items, place);
	if (items->name)
		plan_variants(plan, items->variants, place);
}

static void plan_call(struct plan *plan, const struct syscall *syscall)
{
	const struct row *row = syscall_row(syscall);
	const struct style *style = plan->style;
	enum abi abi = plan->abi;

	plan->dialect = syscall_dialect(syscall, abi);
	plan->is_operation = syscall_counterpart(syscall) != syscall;
	plan->abbreviated = syscall_set_selects(&style->abbreviated, syscall, abi);
	plan->structs = syscall_set_selects(&style->verbose, syscall, abi);
	plan_dump(plan, syscall);
	if (syscall_set_selects(&style->raw, syscall, abi))
		return;
	if (abi_packs_arguments(abi, syscall_number(syscall, abi)))
		plan_packed(plan, 0, syscall_arg_count(syscall));
	plan_items(plan, row->args, 0);
	plan_result(plan, row->result);
}

struct fetch_tree syscall_fetch_tree(const struct syscall *syscall, enum abi abi,
				     const struct style *style)
{
	struct plan plan = {.style = style, .abi = abi};

	if (style->instruction_pointers)
		plan_add(&plan, (struct fetch){.shape = FETCH_INSTRUCTION, .when = FETCH_ENTRY});
	if (style->namespaces)
		plan_namespaces(&plan, syscall);
	plan_call(&plan, syscall);
	return plan.tree;
}
