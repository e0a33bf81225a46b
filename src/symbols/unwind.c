#include "symbols/unwind.h"

#include <string.h>

#include "base/alloc.h"
#include "model/arch.h"

#define OPERANDS_MAX 8
#define ARM64_LINK_REGISTER 30
/* Above these bits, arm64 keeps a signature in a return address. */
#define ARM64_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* A recording may come from another processor, so these cannot be taken from our own headers. */
static const struct saved_layout {
	uint8_t pc, sp; /* indexes in struct pt_regs */
	uint8_t dwarf_sp, dwarf_fp;
	uint8_t count;
	uint8_t by_dwarf[UNWIND_REGISTERS];
} layouts[ABI_COUNT] = {
	[ABI_X86_64] = {16, 19, 7, 6, 16, {10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0}},
	[ABI_I386] = {16, 19, 4, 5, 8, {10, 11, 12, 5, 19, 4, 13, 14}},
	[ABI_AARCH64] = {32, 31, 31, 29, 32, {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
					      11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
					      22, 23, 24, 25, 26, 27, 28, 29, 30, 31}},
	[ABI_ARM] = {.pc = 32},
};

unsigned unwind_saved_pc(enum abi native)
{
	return layouts[native].pc;
}

unsigned unwind_saved_sp(enum abi native)
{
	return layouts[native].sp;
}

static uint64_t cut_to_word(enum abi abi, uint64_t value)
{
	return abi_word_size(abi) == sizeof(uint32_t) ? (uint32_t)value : value;
}

static void set_register(struct unwind_state *state, unsigned reg, uint64_t value, bool known)
{
	reg %= UNWIND_REGISTERS;
	state->registers[reg] = cut_to_word(state->abi, value);
	state->known = (state->known & ~(1U << reg)) | (uint32_t)known << reg;
}

struct unwind_state unwind_begin(enum abi abi, const uint64_t *saved, uint64_t known,
				 const struct memory *stack)
{
	const struct saved_layout *layout = &layouts[abi];
	struct unwind_state state = {abi, stack, .pc = saved[layout->pc]};

	for (unsigned i = 0; i < layout->count; i++)
		set_register(&state, i, saved[layout->by_dwarf[i]],
			     known >> layout->by_dwarf[i] & 1);
	return state;
}

static bool load(const struct unwind_state *state, uint64_t address, uint64_t *value)
{
	*value = 0;
	return memory_read(state->stack, MEMORY_BEFORE, cut_to_word(state->abi, address), value,
			   abi_word_size(state->abi));
}

static uint64_t combine(enum unwind_action action, uint64_t left, uint64_t right)
{
	switch (action) {
	case UNWIND_ADD:
		return left + right;
	case UNWIND_SUBTRACT:
		return left - right;
	case UNWIND_MULTIPLY:
		return left * right;
	case UNWIND_AND:
		return left & right;
	case UNWIND_SHIFT_LEFT:
		return left << (right & 63);
	default:
		return (int64_t)left >= (int64_t)right;
	}
}

struct operand_stack {
	uint64_t operands[OPERANDS_MAX];
	unsigned count;
	bool spoiled;
	uint64_t base;
};

static void evaluate(struct operand_stack *work, const struct unwind_state *state,
		     const struct unwind_step *step)
{
	uint64_t *top = work->operands + work->count;
	unsigned reg = step->reg % UNWIND_REGISTERS;

	if (step->action <= UNWIND_BASE && work->count < OPERANDS_MAX) {
		*top = (uint64_t)step->number + (step->action == UNWIND_BASE ? work->base : 0) +
		       (step->action == UNWIND_REGISTER ? state->registers[reg] : 0);
		work->spoiled |= step->action == UNWIND_REGISTER && !(state->known >> reg & 1);
		work->count++;
	} else if (step->action == UNWIND_LOAD && work->count) {
		work->spoiled |= !load(state, top[-1], &top[-1]);
	} else if (step->action >= UNWIND_ADD && step->action <= UNWIND_AT_LEAST &&
		   work->count > 1) {
		top[-2] = combine(step->action, top[-2], top[-1]);
		work->count--;
	} else {
		work->spoiled = true;
	}
}

static bool follow_table(const struct unwind_state *state, const struct unwind_rule *rule,
			 struct unwind_state *caller)
{
	struct operand_stack work = {0};
	bool returns = false;

	for (const struct unwind_step *step = rule->steps; step < rule->steps + rule->count;
	     step++) {
		if (step->action < UNWIND_SET_BASE) {
			evaluate(&work, state, step);
			continue;
		}
		bool known = work.count && !work.spoiled;
		uint64_t value = known ? work.operands[work.count - 1] : 0;

		if (step->action == UNWIND_SET_REGISTER) {
			set_register(caller, step->reg, value, known);
		} else if (!known) {
			return false;
		} else if (step->action == UNWIND_SET_BASE) {
			work.base = value;
			set_register(caller, layouts[state->abi].dwarf_sp, value, true);
		} else {
			caller->pc = cut_to_word(state->abi, value);
			returns = true;
		}
		work.count = 0;
		work.spoiled = false;
	}
	return returns;
}

/* It points at the caller's frame pointer, which the return address follows. */
static bool follow_pointer(const struct unwind_state *state, struct unwind_state *caller)
{
	const struct saved_layout *layout = &layouts[state->abi];
	uint64_t pointer = state->registers[layout->dwarf_fp];
	uint64_t word = abi_word_size(state->abi);
	uint64_t outer;

	caller->known = 0;
	caller->pc = 0;
	if (!(state->known >> layout->dwarf_fp & 1))
		return false;
	if (!pointer)
		return true;
	if (!load(state, pointer, &outer) || !load(state, pointer + word, &caller->pc) ||
	    outer == pointer)
		return false;
	set_register(caller, layout->dwarf_fp, outer, true);
	/* On Arm the pair may lie anywhere in the frame. */
	set_register(caller, layout->dwarf_sp, pointer + 2 * word, !abi_is_arm(state->abi));
	return true;
}

/* Stacks grow down, so the pointer of a frame that is in use lies above the stack pointer. */
static bool has_fit_pointer(const struct unwind_state *state)
{
	const struct saved_layout *layout = &layouts[state->abi];
	uint64_t pointer = state->registers[layout->dwarf_fp];

	return pointer % abi_word_size(state->abi) == 0 &&
	       (!(state->known >> layout->dwarf_sp & 1) ||
		pointer >= state->registers[layout->dwarf_sp]);
}

bool unwind_needs_check(const struct unwind_rule *rule)
{
	return rule->kind == UNWIND_DERIVED || rule->kind == UNWIND_CHECKED_POINTER;
}

uint64_t unwind_sp(const struct unwind_state *state)
{
	return state->registers[layouts[state->abi].dwarf_sp];
}

void unwind_move(struct unwind_state *state, uint64_t sp, uint64_t pc)
{
	state->known = 0;
	state->pc = pc;
	set_register(state, layouts[state->abi].dwarf_sp, sp, true);
}

bool unwind_step_from_entry(struct unwind_state *state)
{
	unsigned sp = layouts[state->abi].dwarf_sp;
	uint64_t top = state->registers[sp];

	if (abi_is_arm(state->abi)) {
		state->pc = state->registers[ARM64_LINK_REGISTER] & ARM64_ADDRESS_MASK;
		return state->known >> ARM64_LINK_REGISTER & 1;
	}
	set_register(state, sp, top + abi_word_size(state->abi), true);
	return load(state, top, &state->pc);
}

bool unwind_step(struct unwind_state *state, const struct unwind_rule *rule)
{
	unsigned sp = layouts[state->abi].dwarf_sp;

	/* The table for the stubs of library calls goes by the counter, whose number comes next. */
	if (!abi_is_arm(state->abi))
		set_register(state, layouts[state->abi].count, state->pc, true);
	struct unwind_state caller = *state;
	bool by_pointer =
		rule->kind == UNWIND_FRAME_POINTER || rule->kind == UNWIND_CHECKED_POINTER;

	if (rule->kind == UNWIND_CHECKED_POINTER && !has_fit_pointer(state))
		return false;
	if (rule->kind == UNWIND_OUTERMOST)
		caller.pc = 0;
	else if (by_pointer ? !follow_pointer(state, &caller) : !follow_table(state, rule, &caller))
		return false;
	if (state->abi == ABI_AARCH64)
		caller.pc &= ARM64_ADDRESS_MASK;
	/* A table that leads nowhere would repeat one frame for ever. */
	if ((rule->kind == UNWIND_CALL || rule->kind == UNWIND_DERIVED) && caller.pc == state->pc &&
	    caller.registers[sp] <= state->registers[sp])
		return false;
	*state = caller;
	return true;
}
