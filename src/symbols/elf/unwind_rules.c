/* Turns libdw's account of a frame into a rule that can be stored. */
#include <stdlib.h>

#include "base/alloc.h"
#include "symbols/bare_code.h"
#include "symbols/contents.h"
#include "symbols/elf/debug.h"
#include "symbols/go_frames.h"
#include "symbols/rule_draft.h"
#include "symbols/unwind.h"

static enum unwind_action plain_action(uint8_t atom)
{
	switch (atom) {
	case DW_OP_const1u ... DW_OP_consts:
		return UNWIND_CONSTANT;
	case DW_OP_call_frame_cfa:
		return UNWIND_BASE;
	case DW_OP_deref:
		return UNWIND_LOAD;
	case DW_OP_plus:
		return UNWIND_ADD;
	case DW_OP_minus:
		return UNWIND_SUBTRACT;
	case DW_OP_mul:
		return UNWIND_MULTIPLY;
	case DW_OP_and:
		return UNWIND_AND;
	case DW_OP_shl:
		return UNWIND_SHIFT_LEFT;
	case DW_OP_ge:
		return UNWIND_AT_LEAST;
	default:
		return UNWIND_UNKNOWN;
	}
}

/* Returns whether the result is the value itself, and not where it lies. */
static bool add_expression(struct text *rule, const Dwarf_Op *ops, size_t count)
{
	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31) {
			rule_add(rule, UNWIND_CONSTANT, 0, op->atom - DW_OP_lit0);
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			rule_add(rule, UNWIND_REGISTER, op->atom - DW_OP_breg0, op->number);
		} else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
			rule_add(rule, UNWIND_REGISTER, op->number,
				 op->atom == DW_OP_bregx ? op->number2 : 0);
		} else if (op->atom == DW_OP_plus_uconst) {
			rule_add(rule, UNWIND_CONSTANT, 0, op->number);
			rule_add(rule, UNWIND_ADD, 0, 0);
		} else if (op->atom != DW_OP_stack_value) {
			rule_add(rule, plain_action(op->atom), 0,
				 op->atom == DW_OP_call_frame_cfa ? 0 : op->number);
		}
	}
	return ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx;
}

/* False if the frame leaves the register as it is. *undefined says that it then means nothing. */
static bool add_register(struct text *rule, Dwarf_Frame *frame, int reg, bool *undefined)
{
	Dwarf_Op room[3];
	Dwarf_Op *ops = NULL;
	size_t count = 0;

	if (dwarf_frame_register(frame, reg, room, &ops, &count) != 0) {
		rule_add(rule, UNWIND_UNKNOWN, 0, 0);
		return true;
	}
	*undefined = !count && ops;
	if (count && !add_expression(rule, ops, count))
		rule_add(rule, UNWIND_LOAD, 0, 0);
	return count;
}

/* Whether this row of an x86 table begins just after a POP or a LEAVE. */
static bool follows_pop(const struct image *image, Dwarf_Frame *frame, Dwarf_Addr bias)
{
	Dwarf_Addr start = 0;
	size_t size = 0;

	dwarf_frame_info(frame, &start, NULL, NULL);
	const uint8_t *last = image_bytes(image, start + bias - 1, &size);

	return image->machine->pushed && size && ((*last & 0xf8) == 0x58 || *last == 0xc9);
}

/* Compilers leave a popped register's place in the table, though a sample has no copy of it. */
static bool lies_below_stack(const struct image *image, Dwarf_Frame *frame, const Dwarf_Op *base,
			     int reg)
{
	Dwarf_Op room[3];
	Dwarf_Op *ops;
	size_t count;

	return base->atom == DW_OP_bregx && base->number < COUNT_OF(image->machine->dwarf) &&
	       !strcmp(image->machine->dwarf[base->number] ?: "", image->machine->sp) &&
	       !dwarf_frame_register(frame, reg, room, &ops, &count) && count == 2 &&
	       ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst &&
	       (int64_t)(base->number2 + ops[1].number) < 0;
}

static enum unwind_kind add_frame(struct text *rule, const struct image *image, Dwarf_Frame *frame,
				  Dwarf_Addr bias)
{
	bool signal = false;
	bool undefined = false;
	int returns = dwarf_frame_info(frame, NULL, NULL, &signal);
	Dwarf_Op *ops;
	size_t count;

	if (returns < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return UNWIND_NONE;
	add_expression(rule, ops, count);
	rule_add(rule, UNWIND_SET_BASE, 0, 0);
	if (!add_register(rule, frame, returns, &undefined))
		rule_add(rule, UNWIND_REGISTER, (uint64_t)returns, 0);
	if (undefined)
		return UNWIND_OUTERMOST;
	rule_add(rule, UNWIND_SET_RETURN, 0, 0);
	bool has_popped = count == 1 && follows_pop(image, frame, bias);

	for (int reg = 0; reg < UNWIND_REGISTERS; reg++)
		if (reg != returns && !(has_popped && lies_below_stack(image, frame, ops, reg)) &&
		    add_register(rule, frame, reg, &undefined))
			rule_add(rule, UNWIND_SET_REGISTER, (uint64_t)reg, 0);
	return signal ? UNWIND_SIGNAL : UNWIND_CALL;
}

static Dwarf_Frame *find_frame(struct image *image, uint64_t address, Dwarf_Addr *bias)
{
	Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
								     dwfl_module_dwarf_cfi};
	Dwarf_Frame *frame;

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		Dwarf_CFI *table = tables[i](image->debug->module, bias);

		if (table && dwarf_cfi_addrframe(table, address - *bias, &frame) == 0)
			return frame;
	}
	return NULL;
}

struct unwind_rule *image_unwind_rule(struct image *image, uint64_t address, bool returns_here)
{
	struct unwind_rule head = {.word = (uint8_t)image->machine->word,
				   .flags = returns_here && bare_code_follows_call(image, address)
						    ? UNWIND_AFTER_CALL
						    : 0};
	struct text steps = {0};

	if (bare_code_ends_handler(&steps, image, address, returns_here)) {
		head.kind = UNWIND_SIGNAL;
	} else if (!go_frames_rule(&steps, &head, image, address, returns_here)) {
		Dwarf_Addr bias = 0;
		Dwarf_Frame *frame = find_frame(image, address - returns_here, &bias);

		head.kind = frame ? add_frame(&steps, image, frame, bias)
				  : bare_code_rule(&steps, image, address, returns_here);
		free(frame);
	}
	return rule_finish(&steps, &head);
}
