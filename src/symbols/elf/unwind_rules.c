/* Turns libdw's account of a frame into a rule that can be stored. */
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "symbols/elf/debug.h"
#include "symbols/unwind.h"

/* The loader's first instructions have no table. */
#define ENTRY_CODE_SIZE 64

#define ARM64_MOVE_SIGRETURN 0xd2801168 /* mov x8, #139 */
#define ARM64_SUPERVISOR_CALL 0xd4000001
#define ARM64_SP 31
/* In a signal's frame: after a siginfo, the start of a ucontext, and the address of the fault. */
#define ARM64_SAVED_REGISTERS (128 + 176 + 8)

static void add(struct text *rule, enum unwind_action action, uint64_t reg, uint64_t number)
{
	struct unwind_step step = {(int64_t)number,
				   reg < UNWIND_REGISTERS ? action : UNWIND_UNKNOWN, (uint32_t)reg};

	text_add(rule, &step, sizeof(step));
}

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
			add(rule, UNWIND_CONSTANT, 0, op->atom - DW_OP_lit0);
		} else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31) {
			add(rule, UNWIND_REGISTER, op->atom - DW_OP_breg0, op->number);
		} else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx) {
			add(rule, UNWIND_REGISTER, op->number,
			    op->atom == DW_OP_bregx ? op->number2 : 0);
		} else if (op->atom == DW_OP_plus_uconst) {
			add(rule, UNWIND_CONSTANT, 0, op->number);
			add(rule, UNWIND_ADD, 0, 0);
		} else if (op->atom != DW_OP_stack_value) {
			add(rule, plain_action(op->atom), 0,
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
		add(rule, UNWIND_UNKNOWN, 0, 0);
		return true;
	}
	*undefined = !count && ops;
	if (count && !add_expression(rule, ops, count))
		add(rule, UNWIND_LOAD, 0, 0);
	return count;
}

static enum unwind_kind add_frame(struct text *rule, Dwarf_Frame *frame)
{
	bool signal = false;
	bool undefined = false;
	int returns = dwarf_frame_info(frame, NULL, NULL, &signal);
	Dwarf_Op *ops;
	size_t count;

	if (returns < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
		return UNWIND_NONE;
	add_expression(rule, ops, count);
	add(rule, UNWIND_SET_BASE, 0, 0);
	if (!add_register(rule, frame, returns, &undefined))
		add(rule, UNWIND_REGISTER, (uint64_t)returns, 0);
	if (undefined)
		return UNWIND_OUTERMOST;
	add(rule, UNWIND_SET_RETURN, 0, 0);
	for (int reg = 0; reg < UNWIND_REGISTERS; reg++)
		if (reg != returns && add_register(rule, frame, reg, &undefined))
			add(rule, UNWIND_SET_REGISTER, (uint64_t)reg, 0);
	return signal ? UNWIND_SIGNAL : UNWIND_CALL;
}

static Dwarf_Frame *find_frame(struct image *image, uint64_t address)
{
	Dwarf_CFI *(*const tables[])(Dwfl_Module *, Dwarf_Addr *) = {dwfl_module_eh_cfi,
								     dwfl_module_dwarf_cfi};
	Dwarf_Frame *frame;
	Dwarf_Addr bias;

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		Dwarf_CFI *table = tables[i](image->debug->module, &bias);

		if (table && dwarf_cfi_addrframe(table, address - bias, &frame) == 0)
			return frame;
	}
	return NULL;
}

/* Whether address lies in, or just before, the two instructions that end a signal handler. */
static bool is_arm64_signal_return(const struct image *image, uint64_t address)
{
	static const uint32_t code[] = {ARM64_MOVE_SIGRETURN, ARM64_SUPERVISOR_CALL};
	/* This is only for the vdso, whose addresses are its offsets. */
	uint64_t from = address - MIN(address, sizeof(code) - 1);
	uint64_t to = address + 1 + sizeof(code);

	return address < image->size && to <= image->size &&
	       memmem(image->bytes + from, to - from, code, sizeof(code));
}

static void add_saved(struct text *rule, unsigned index, enum unwind_action action)
{
	add(rule, UNWIND_REGISTER, ARM64_SP, ARM64_SAVED_REGISTERS + index * sizeof(uint64_t));
	add(rule, UNWIND_LOAD, 0, 0);
	add(rule, action, index % UNWIND_REGISTERS, 0);
}

/* The vdso has no table for it. The kernel saves x0 to x30, then sp, then pc. */
static enum unwind_kind add_arm64_signal_frame(struct text *rule)
{
	add_saved(rule, ARM64_SP, UNWIND_SET_BASE);
	add_saved(rule, ARM64_SP + 1, UNWIND_SET_RETURN);
	for (unsigned reg = 0; reg < ARM64_SP; reg++)
		add_saved(rule, reg, UNWIND_SET_REGISTER);
	return UNWIND_SIGNAL;
}

struct unwind_rule *image_unwind_rule(struct image *image, uint64_t address)
{
	struct unwind_rule head = {.word = (uint16_t)image->machine->word};
	Dwarf_Frame *frame = find_frame(image, address);
	struct text rule = {0};

	text_add(&rule, &head, sizeof(head));
	if (frame)
		head.kind = add_frame(&rule, frame);
	else if (is_arm64_signal_return(image, address))
		head.kind = add_arm64_signal_frame(&rule);
	else if (image->is_go)
		head.kind = UNWIND_FRAME_POINTER;
	else if (address - image->entry < ENTRY_CODE_SIZE)
		head.kind = UNWIND_OUTERMOST;
	head.count = (uint32_t)((rule.len - sizeof(head)) / sizeof(*head.steps));
	memcpy(rule.data, &head, sizeof(head));
	free(frame);
	return (struct unwind_rule *)rule.data;
}
