/* Translates DWARF's location expressions into what the kernel can fetch. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "symbols/elf/debug.h"
#include "symbols/unwind_index.h"

#define STACK_SIZE 8

/* A value on the stack is a PLACE_VALUE or a PLACE_ADDRESS. A constant has an empty base. */
struct evaluation {
	const struct frame_view *view;
	Dwarf_Attribute *attribute;
	struct place call_frame;
	struct place frame_base;
	struct place stack[STACK_SIZE];
	size_t depth;
	bool is_value; /* the top is the variable itself, not its address */
	enum place_kind failure;
	bool failed;
};

static struct place register_plus(const struct frame_view *view, uint64_t number, uint64_t offset)
{
	const char *name = number < 32 ? view->image->machine->dwarf[number] : NULL;

	return place_make(PLACE_VALUE, name, (int64_t)offset);
}

static struct place constant(uint64_t value)
{
	return place_make(PLACE_VALUE, "", (int64_t)value);
}

static struct place plus(struct place place, uint64_t offset)
{
	place.offset = (int64_t)((uint64_t)place.offset + offset);
	return place;
}

static bool is_constant(const struct place *place)
{
	return place->kind == PLACE_VALUE && !*place->base;
}

static void give_up(struct evaluation *state, enum place_kind why)
{
	if (!state->failed)
		state->failure = why;
	state->failed = true;
}

static void push(struct evaluation *state, struct place place)
{
	if (state->depth == STACK_SIZE || place.kind <= PLACE_UNREACHABLE)
		give_up(state, place.kind ? PLACE_UNREACHABLE : PLACE_GONE);
	else
		state->stack[state->depth++] = place;
}

static struct place pop(struct evaluation *state)
{
	return state->depth ? state->stack[--state->depth] : (struct place){0};
}

static struct place loaded(const struct evaluation *state, struct place address)
{
	const struct machine *machine = state->view->image->machine;
	struct place memory = place_follow(&address, machine);
	struct place value = place_follow(&memory, machine);

	value.kind = value.kind == PLACE_MEMORY ? PLACE_VALUE : PLACE_UNREACHABLE;
	return value;
}

static struct place arithmetic(struct evaluation *state, uint8_t atom)
{
	struct place right = pop(state);
	struct place left = pop(state);

	if (is_constant(&right))
		return plus(left,
			    atom == DW_OP_plus ? (uint64_t)right.offset : -(uint64_t)right.offset);
	if (is_constant(&left) && atom == DW_OP_plus)
		return plus(right, (uint64_t)left.offset);
	return (struct place){.kind = PLACE_UNREACHABLE};
}

/* What a register held at the entry is known only there. */
static struct place entry_value(struct evaluation *state, Dwarf_Op *op)
{
	Dwarf_Attribute inner;
	Dwarf_Op *ops;
	size_t count;

	if (!state->view->at_entry || dwarf_getlocation_attr(state->attribute, op, &inner) != 0 ||
	    dwarf_getlocation(&inner, &ops, &count) != 0 || count != 1 || ops->atom < DW_OP_reg0 ||
	    ops->atom > DW_OP_reg31)
		return (struct place){0};
	return register_plus(state->view, ops->atom - DW_OP_reg0, 0);
}

static struct place address_of(struct evaluation *state, Dwarf_Op *op)
{
	Dwarf_Addr address = op->number;
	Dwarf_Attribute inner;

	if (op->atom != DW_OP_addr && (dwarf_getlocation_attr(state->attribute, op, &inner) != 0 ||
				       dwarf_formaddr(&inner, &address) != 0))
		address = 0;
	/* The linker leaves 0 for what it dropped. */
	return place_make(address ? PLACE_ADDRESS : PLACE_GONE, "",
			  (int64_t)(address + state->view->image->debug->bias));
}

static struct place block_constant(const Dwarf_Block *block)
{
	uint64_t value = 0;

	if (block->length > sizeof(value))
		return (struct place){.kind = PLACE_UNREACHABLE};
	memcpy(&value, block->data, block->length);
	return constant(value);
}

static struct place operate(struct evaluation *state, Dwarf_Op *op)
{
	Dwarf_Block block;

	switch (op->atom) {
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		state->is_value = true;
		return register_plus(
			state->view,
			op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0, 0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_plus(state->view, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return register_plus(state->view, op->number, op->number2);
	case DW_OP_fbreg:
		return plus(state->frame_base, op->number);
	case DW_OP_call_frame_cfa:
		return state->call_frame;
	case DW_OP_addr:
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return address_of(state, op);
	case DW_OP_lit0 ... DW_OP_lit31:
		return constant(op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return constant(op->number);
	case DW_OP_plus_uconst:
		return plus(pop(state), op->number);
	case DW_OP_plus:
	case DW_OP_minus:
		return arithmetic(state, op->atom);
	case DW_OP_deref:
		return loaded(state, pop(state));
	case DW_OP_stack_value:
		state->is_value = true;
		return pop(state);
	case DW_OP_implicit_value:
		state->is_value = true;
		return dwarf_getlocation_implicit_value(state->attribute, op, &block) == 0
			       ? block_constant(&block)
			       : (struct place){0};
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
		return entry_value(state, op);
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
	case DW_OP_GNU_parameter_ref:
		return (struct place){0};
	default:
		return (struct place){.kind = PLACE_UNREACHABLE};
	}
}

/* The value that some operations leave on the stack. */
static struct place run(struct evaluation *state, Dwarf_Op *ops, size_t count)
{
	state->depth = 0;
	state->is_value = state->failed = false;
	for (size_t i = 0; i < count; i++)
		if (ops[i].atom != DW_OP_GNU_uninit)
			push(state, operate(state, &ops[i]));
	return state->failed ? (struct place){.kind = state->failure} : pop(state);
}

static struct place as_fetch(struct place place)
{
	if (is_constant(&place)) {
		snprintf(place.base, sizeof(place.base), "\\0x%" PRIx64, (uint64_t)place.offset);
		place.offset = 0;
	}
	return place;
}

static struct place locate(struct evaluation *state, Dwarf_Op *ops, size_t count)
{
	struct place top = as_fetch(run(state, ops, count));

	if (state->is_value)
		return top;
	struct place memory = place_follow(&top, state->view->image->machine);

	/* The compiler vouches for this address. */
	memory.may_fault = false;
	return memory;
}

static struct place find_call_frame(const struct frame_view *view)
{
	struct evaluation state = {.view = view};
	struct image_debug *debug = view->image->debug;
	struct place place = {.kind = PLACE_UNREACHABLE};

	for (int i = 0; i < 2 && place.kind == PLACE_UNREACHABLE; i++) {
		Dwarf_Addr bias;
		Dwarf_CFI *table = i ? dwfl_module_dwarf_cfi(debug->module, &bias)
				     : dwfl_module_eh_cfi(debug->module, &bias);
		Dwarf_Frame *frame;
		Dwarf_Op *ops;
		size_t count;

		if (!table ||
		    dwarf_cfi_addrframe(table, view->pc + debug->bias - bias, &frame) != 0)
			continue;
		if (dwarf_frame_cfa(frame, &ops, &count) == 0 && count)
			place = run(&state, ops, count);
		free(frame);
	}
	return place;
}

bool image_has_no_frame(struct image *image, uint64_t address)
{
	struct place frame = find_call_frame(
		&(struct frame_view){.image = image, .pc = address - image->debug->bias});

	return frame.kind == PLACE_VALUE && !strcmp(frame.base, image->machine->sp) &&
	       frame.offset == image->machine->pushed;
}

static void find_frame(struct evaluation *state, const Dwarf_Op *users, size_t user_count)
{
	Dwarf_Attribute attribute;
	bool needed = false;
	Dwarf_Op *ops;
	size_t count;

	for (size_t i = 0; i < user_count; i++)
		needed |= users[i].atom == DW_OP_fbreg || users[i].atom == DW_OP_call_frame_cfa;
	if (!needed || !state->view->function)
		return;
	state->call_frame = find_call_frame(state->view);
	if (dwarf_attr(state->view->function, DW_AT_frame_base, &attribute) &&
	    dwarf_getlocation_addr(&attribute, state->view->pc, &ops, &count, 1) > 0)
		state->frame_base = run(state, ops, count);
}

static struct place read_constant(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Block block;
	Dwarf_Word value;

	if (!dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
		return (struct place){0};
	if (dwarf_formudata(&attribute, &value) == 0)
		return constant(value);
	return dwarf_formblock(&attribute, &block) == 0 ? block_constant(&block)
							: (struct place){.kind = PLACE_UNREACHABLE};
}

void location_read(const struct frame_view *view, Dwarf_Die *die, struct variable *variable)
{
	Dwarf_Attribute attribute;
	struct evaluation state = {.view = view, .attribute = &attribute};
	size_t pieces = 0;
	size_t start = 0;
	Dwarf_Op *ops;
	size_t count;

	memset(variable->pieces, 0, sizeof(variable->pieces));
	if (!dwarf_attr_integrate(die, DW_AT_location, &attribute)) {
		variable->pieces[0] = as_fetch(read_constant(die));
		return;
	}
	if (dwarf_getlocation_addr(&attribute, view->pc, &ops, &count, 1) <= 0)
		return;
	find_frame(&state, ops, count);
	for (size_t i = 0; i < count && pieces < VARIABLE_PIECES; i++) {
		if (ops[i].atom != DW_OP_piece && ops[i].atom != DW_OP_bit_piece)
			continue;
		struct place *piece = &variable->pieces[pieces++];

		*piece = locate(&state, ops + start, i - start);
		piece->bits = ops[i].atom == DW_OP_piece ? ops[i].number * 8 : ops[i].number;
		if (ops[i].atom == DW_OP_bit_piece && ops[i].number2)
			piece->kind = PLACE_UNREACHABLE;
		start = i + 1;
	}
	if (!pieces)
		variable->pieces[0] = locate(&state, ops, count);
}

bool location_ignores_prologue(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	return dwarf_attr(die, DW_AT_location, &attribute) &&
	       dwarf_whatform(&attribute) != DW_FORM_sec_offset &&
	       dwarf_getlocation(&attribute, &ops, &count) == 0 && count &&
	       (ops->atom == DW_OP_fbreg ||
		(ops->atom >= DW_OP_breg0 && ops->atom <= DW_OP_breg31));
}
