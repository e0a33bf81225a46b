#include "source/bpf/compile.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "syscalls/fetch.h"
#include "syscalls/uring.h"
#include "wire/capture.h"

_Static_assert(STEP_LEVELS == FETCH_DEPTH_MAX && STEP_CALL_NUMBERS == SYSCALL_NUMBERS_MAX,
	       "the BPF program has room for every tree");

/* A node of the tree, with its children in a list from the last to the first. */
struct links {
	uint32_t last_child;
	uint32_t previous;
	unsigned times; /* a bit for each enum fetch_when at which it or a descendant copies */
};

/* One pass over a tree, for one moment of the call. Steps are made from the last to the first. */
struct pass {
	struct compiled_steps *out;
	const struct fetch_tree *tree;
	const struct links *links; /* by node; 0 is the top */
	unsigned times;
	enum capture_piece_kind piece;
};

struct command_case {
	uint32_t command;
	uint32_t node;
	uint32_t first_step;
};

static uint32_t add_step(struct pass *pass, struct step step)
{
	ARRAY_PUSH(pass->out->steps, pass->out->count, step);
	return (uint32_t)pass->out->count - 1;
}

static struct step_operand slot_operand(enum step_slot slot)
{
	return (struct step_operand){.mask = UINT64_MAX, .slot = slot};
}

/* level is the number of fetches above this one that have elements. */
static struct step_operand translate(struct operand operand, unsigned level)
{
	const uint8_t slots[] = {
		[OPERAND_NONE] = SLOT_UNBOUNDED,
		[OPERAND_ZERO] = SLOT_ZERO,
		[OPERAND_ARGUMENT] = SLOT_ARGUMENT + operand.arg,
		[OPERAND_RESULT] = SLOT_RESULT,
		[OPERAND_STACK] = SLOT_STACK,
		[OPERAND_PARENT] = SLOT_ELEMENT + level - 1,
		[OPERAND_OWN] = SLOT_OWN,
		[OPERAND_VECTOR_END] = SLOT_VECTOR_END,
	};

	return (struct step_operand){operand.mask ? operand.mask : UINT64_MAX, operand.offset,
				     slots[operand.base], operand.load, operand.shift};
}

static uint32_t add_setting(struct pass *pass, enum step_slot slot, struct step_operand value,
			    uint32_t next, uint32_t unreadable)
{
	return add_step(pass, (struct step){.action = STEP_SET,
					    .address = value,
					    .limit = slot,
					    .next = next,
					    .other = unreadable});
}

static uint32_t add_mark(struct pass *pass, enum step_slot slot, enum capture_piece_kind piece,
			 uint32_t next)
{
	return add_step(pass, (struct step){.action = STEP_MARK,
					    .address = slot_operand(slot),
					    .piece = piece,
					    .next = next});
}

/* Each of the functions below returns its first step, and has its last go on at next. */
static uint32_t compile_children(struct pass *pass, uint32_t parent, unsigned level, uint32_t next);

static uint32_t compile_loop(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	const struct fetch *fetch = &pass->tree->fetches[node - 1];

	if ((fetch->unit == 1 && !fetch->message_word) || fetch->limit == 1 ||
	    fetch->shape == FETCH_ARGUMENTS)
		return compile_children(pass, node, level + 1, next);
	uint32_t repeat =
		add_step(pass, (struct step){.action = STEP_REPEAT,
					     .unit = fetch->message_word ?: fetch->unit,
					     .flags = fetch->message_word ? STEP_HAS_MESSAGES : 0,
					     .level = (uint8_t)level,
					     .other = next});
	uint32_t first = compile_children(pass, node, level + 1, repeat);

	pass->out->steps[repeat].next = first;
	return first;
}

static bool has_children(const struct pass *pass, uint32_t node)
{
	for (uint32_t child = pass->links[node].last_child; child;
	     child = pass->links[child].previous)
		if (pass->links[child].times & pass->times)
			return true;
	return false;
}

static bool is_plain(struct step_operand operand)
{
	return !operand.load && operand.slot != SLOT_OWN;
}

static uint32_t compile_memory(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	static const uint8_t actions[] = {[FETCH_BYTES] = STEP_BYTES,
					  [FETCH_STRING] = STEP_STRING,
					  [FETCH_VECTOR] = STEP_VECTOR,
					  [FETCH_ARGUMENTS] = STEP_ARGUMENTS};
	const struct fetch *fetch = &pass->tree->fetches[node - 1];
	struct step step = {
		.action = actions[fetch->shape],
		.address = translate(fetch->address, level),
		.count = translate(fetch->count, level),
		.bound = translate(fetch->bound, level),
		.limit = fetch->limit,
		.unit = fetch->shape == FETCH_STRING ? 1 : fetch->unit,
		.extra = fetch->extra,
		.other = next,
		.flags = fetch->shares_total ? STEP_SHARES_TOTAL : 0,
		.level = (uint8_t)level,
		.piece = pass->times & 1U << fetch->when && !fetch->only_leads ? pass->piece : 0,
	};

	if (level < STEP_LEVELS && has_children(pass, node)) {
		step.flags |= STEP_HAS_CHILDREN | (fetch->message_word ? STEP_HAS_MESSAGES : 0);
		step.next = compile_loop(pass, node, level, next);
	}
	if (step.action <= STEP_STRING && !step.flags && is_plain(step.address) &&
	    is_plain(step.count) && is_plain(step.bound))
		step.flags = STEP_IS_PLAIN;
	uint32_t first = add_step(pass, step);

	if (fetch->total.base)
		first = add_setting(pass, SLOT_TOTAL, translate(fetch->total, level), first, next);
	if (fetch->address.base == OPERAND_STACK)
		first = add_mark(pass, SLOT_STACK, CAPTURED_STACK, first);
	return first;
}

static uint32_t compile_descriptor(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	const struct fetch *fetch = &pass->tree->fetches[node - 1];

	return add_step(pass,
			(struct step){.action = fetch->count.base ? STEP_MEMBERS : STEP_DESCRIPTOR,
				      .address = translate(fetch->address, level),
				      .count = translate(fetch->count, level),
				      .limit = fetch->limit,
				      .next = next,
				      .other = next});
}

/* For a step that makes one piece of what its address stands for. */
static uint32_t compile_question(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	const struct fetch *fetch = &pass->tree->fetches[node - 1];
	bool is_name = fetch->shape == FETCH_FILE_NAME;

	return add_step(pass, (struct step){.action = is_name ? STEP_FILE_NAME : STEP_NAMESPACES,
					    .address = translate(fetch->address, level),
					    .piece = is_name ? CAPTURED_FILE_NAME : 0,
					    .next = next,
					    .other = next});
}

static uint32_t compile_netlink(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	struct step step = {.action = STEP_NETLINK,
			    .address = translate(pass->tree->fetches[node - 1].address, level),
			    .piece = CAPTURED_NETLINK,
			    .other = next};

	step.next = compile_children(pass, node, level, next);
	return add_step(pass, step);
}

static uint32_t compile_search(struct pass *pass, const struct command_case *cases, size_t count,
			       uint32_t otherwise)
{
	size_t middle = count / 2;

	if (!count)
		return otherwise;
	struct step step = {.action = STEP_COMPARE,
			    .address = slot_operand(SLOT_COMMAND),
			    .limit = cases[middle].command,
			    .next = cases[middle].first_step};

	step.other = compile_search(pass, cases, middle, otherwise);
	step.above = compile_search(pass, cases + middle + 1, count - middle - 1, otherwise);
	return add_step(pass, step);
}

static int by_command(const void *a, const void *b)
{
	const struct command_case *first = a;
	const struct command_case *second = b;

	if (first->command != second->command)
		return first->command < second->command ? -1 : 1;
	return first->node < second->node ? -1 : 1;
}

/* Of two cases for one command the first counts. One that does as `otherwise` needs no step. */
static size_t sort_cases(struct command_case *cases, size_t count, uint32_t otherwise)
{
	size_t kept = 0;
	uint64_t last = UINT64_MAX;

	if (count)
		qsort(cases, count, sizeof(*cases), by_command);
	for (size_t i = 0; i < count; i++) {
		if (cases[i].command != last && cases[i].first_step != otherwise)
			cases[kept++] = cases[i];
		last = cases[i].command;
	}
	return kept;
}

static uint32_t compile_choice(struct pass *pass, uint32_t node, unsigned level, uint32_t next)
{
	struct command_case *cases = NULL;
	size_t count = 0;
	uint32_t otherwise = next;

	for (uint32_t child = pass->links[node].last_child; child;
	     child = pass->links[child].previous) {
		const struct fetch *fetch = &pass->tree->fetches[child - 1];
		uint32_t first = compile_children(pass, child, level, next);

		if (fetch->shape == FETCH_OTHERWISE)
			otherwise = first;
		else
			ARRAY_PUSH(cases, count, (struct command_case){fetch->value, child, first});
	}
	uint32_t search =
		compile_search(pass, cases, sort_cases(cases, count, otherwise), otherwise);

	free(cases);
	return add_setting(pass, SLOT_COMMAND,
			   translate(pass->tree->fetches[node - 1].address, level), search, next);
}

static uint32_t compile_children(struct pass *pass, uint32_t parent, unsigned level, uint32_t next)
{
	for (uint32_t node = pass->links[parent].last_child; node;
	     node = pass->links[node].previous) {
		enum fetch_shape shape = pass->tree->fetches[node - 1].shape;

		if (!(pass->links[node].times & pass->times))
			continue;
		if (shape == FETCH_CHOICE)
			next = compile_choice(pass, node, level, next);
		else if (shape == FETCH_INSTRUCTION)
			next = add_mark(pass, SLOT_INSTRUCTION, CAPTURED_INSTRUCTION, next);
		else if (shape == FETCH_NAMESPACES || shape == FETCH_FILE_NAME)
			next = compile_question(pass, node, level, next);
		else if (shape == FETCH_NETLINK)
			next = compile_netlink(pass, node, level, next);
		else if (shape == FETCH_DESCRIPTOR)
			next = compile_descriptor(pass, node, level, next);
		else
			next = compile_memory(pass, node, level, next);
	}
	return next;
}

static bool copies(const struct fetch *fetch, bool describes)
{
	return fetch->shape == FETCH_DESCRIPTOR ? describes
						: fetch->shape < FETCH_CHOICE && !fetch->only_leads;
}

static struct links *link_nodes(const struct fetch_tree *tree, bool describes)
{
	struct links *links = xcalloc(tree->count + 1, sizeof(*links));

	for (uint32_t node = 1; node <= tree->count; node++) {
		struct links *parent = &links[tree->fetches[node - 1].parent];

		links[node].previous = parent->last_child;
		parent->last_child = node;
	}
	for (size_t node = tree->count; node; node--) {
		const struct fetch *fetch = &tree->fetches[node - 1];

		if (copies(fetch, describes))
			links[node].times |= 1U << fetch->when;
		links[fetch->parent].times |= links[node].times;
	}
	return links;
}

static uint32_t compile_moment(struct pass pass, unsigned times, enum capture_piece_kind piece)
{
	pass.times = times;
	pass.piece = piece;
	return compile_children(&pass, 0, 0, 0);
}

static void compile_call(struct compiled_steps *out, bool compat, const struct syscall *syscall,
			 struct call_steps *call, const struct bpf_options *options)
{
	enum abi abi = compat ? host_arch.compat : host_arch.native;

	if (!syscall)
		return;
	struct fetch_tree tree = syscall_fetch_tree(syscall, abi, options->style);
	struct links *links = link_nodes(&tree, options->describes);
	struct pass pass = {.out = out, .tree = &tree, .links = links};

	call->entry = compile_moment(pass, 1U << FETCH_IN | 1U << FETCH_ENTRY, CAPTURED_INPUT);
	call->late = compile_moment(pass, 1U << FETCH_IN, CAPTURED_LATE_INPUT);
	if (call->late)
		call->late = add_step(&pass, (struct step){.action = STEP_SHARERS,
							   .piece = CAPTURED_SHARERS,
							   .next = call->late});
	call->success = compile_moment(pass, 1U << FETCH_OUT, CAPTURED_OUTPUT);
	call->failure = compile_moment(pass, 1U << FETCH_OUT_ERROR, CAPTURED_OUTPUT);
	if (!out->table.new_stack[compat])
		out->table.new_stack[compat] =
			compile_moment(pass, 1U << FETCH_NEW_STACK, CAPTURED_OUTPUT);
	free(links);
	free(tree.fetches);
}

static void compile_operation(struct compiled_steps *out, int opcode,
			      const struct bpf_options *options)
{
	const struct uring_operation *operation = uring_operation(opcode);
	struct operation_steps *steps = &out->table.operations[opcode];

	memcpy(steps->fields, operation->fields, sizeof(steps->fields));
	steps->repeats = (operation->habits & URING_REPEATABLE) != 0;
	steps->is_wide = (operation->habits & URING_WIDE) != 0;
	for (int compat = 0; compat < 2; compat++)
		compile_call(out, compat, syscall_by_name(operation->row.name),
			     &steps->calls[compat], options);
}

struct compiled_steps *compile_steps(const struct bpf_options *options, size_t first)
{
	struct compiled_steps *out = xcalloc(1, sizeof(*out));

	out->first = first;
	while (out->count <= first)
		ARRAY_PUSH(out->steps, out->count, (struct step){.action = STEP_COMPARE});
	for (int nr = 0; nr < STEP_CALL_NUMBERS; nr++) {
		compile_call(out, false, syscall_by_number(host_arch.native, nr),
			     &out->table.calls[0][nr], options);
		compile_call(out, true, syscall_by_number(host_arch.compat, nr),
			     &out->table.calls[1][nr], options);
	}
	for (int opcode = 0; options->uring && uring_operation(opcode); opcode++)
		compile_operation(out, opcode, options);
	return out;
}

void compiled_steps_destroy(struct compiled_steps *compiled)
{
	if (compiled)
		free(compiled->steps);
	free(compiled);
}

void compiled_steps_select(const struct compiled_steps *compiled,
			   const struct syscall_set *captured, struct step_table *table)
{
	for (int compat = 0; compat < 2; compat++) {
		enum abi abi = compat ? host_arch.compat : host_arch.native;

		table->new_stack[compat] = compiled->table.new_stack[compat];
		for (int nr = 0; nr < STEP_CALL_NUMBERS; nr++)
			table->calls[compat][nr] =
				syscall_set_has(captured, syscall_by_number(abi, nr))
					? compiled->table.calls[compat][nr]
					: (struct call_steps){0};
	}
	for (int opcode = 0; uring_operation(opcode); opcode++) {
		struct operation_steps steps = compiled->table.operations[opcode];

		if (!syscall_set_has(captured, syscall_by_name(uring_operation(opcode)->row.name)))
			memset(steps.calls, 0, sizeof(steps.calls));
		table->operations[opcode] = steps;
	}
}
