#include "symbols/x86_frames.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "symbols/machine.h"
#include "symbols/rule_draft.h"

#define INSTRUCTIONS_MAX 4000
#define PUSHES_MAX 12
#define WORD 8
#define CALL_ALIGNMENT 16
#define REX_WIDE 0x48

/* As instructions number them. */
enum {
	RBX = 3,
	RSP,
	RBP,
	R12 = 12,
	X86_REGISTERS = 16,
};

/* A register as it was at the start, plus a number; or the word at that address. */
struct sum {
	int32_t offset;
	uint8_t base;
	bool is_known, is_loaded;
};

struct code_path {
	uint64_t address;
	struct sum registers[X86_REGISTERS];
	struct {
		struct sum place, value;
	} pushes[PUSHES_MAX];
	unsigned push_count;
	struct sum at_call; /* the stack pointer at the first call */
};

struct frame_search {
	struct code_window code;
	struct code_path *waiting;
	size_t waiting_count;
	struct map seen;
	enum frame_finding finding;
	struct code_path found;
	bool stops_at_pointer; /* where the frame pointer is set, which counts as a return */
};

static struct sum plus(struct sum sum, int64_t number)
{
	sum.is_known &= !sum.is_loaded;
	sum.offset = (int32_t)(sum.offset + number);
	return sum;
}

static struct sum word_at(const struct code_path *path, struct sum place)
{
	for (unsigned i = path->push_count; place.is_known && i--;)
		if (path->pushes[i].place.base == place.base &&
		    path->pushes[i].place.offset == place.offset)
			return path->pushes[i].value;
	place = plus(place, 0);
	place.is_loaded = true;
	return place;
}

static void push(struct code_path *path, struct sum value)
{
	struct sum *sp = &path->registers[RSP];

	*sp = plus(*sp, -WORD);
	sp->is_known &= path->push_count < PUSHES_MAX;
	if (!sp->is_known)
		return;
	path->pushes[path->push_count].place = *sp;
	path->pushes[path->push_count++].value = value;
}

static struct sum pop(struct code_path *path)
{
	struct sum *sp = &path->registers[RSP];
	struct sum value = word_at(path, *sp);

	*sp = plus(*sp, WORD);
	return value;
}

static int32_t number_in(const uint8_t *bytes, size_t size)
{
	int32_t number = size == 1 ? (int8_t)*bytes : 0;

	if (size == sizeof(number))
		memcpy(&number, bytes, size);
	return number;
}

/* An operand in memory, given from its ModRM on, if only rsp or rbp and a number make it. */
static struct sum place_of(const struct code_path *path, uint8_t rex, const uint8_t *at,
			   size_t size)
{
	size_t skip = 1 + ((*at & 7) == RSP);

	if (rex & 3 || size < skip || (skip == 2 ? at[1] != 0x24 : (*at & 7) != RBP || *at < 0x40))
		return (struct sum){0};
	return plus(path->registers[*at & 7], number_in(at + skip, size - skip));
}

/*
 * An instruction with 64-bit operands, from its opcode on. Only rsp and rbp are followed through
 * it: a function gives the other registers of its caller back by a pop or a load.
 */
static void run_wide(struct code_path *path, uint8_t rex, const uint8_t *at, size_t size)
{
	struct sum *registers = path->registers;
	unsigned middle = at[1] >> 3 & 7;
	unsigned first = middle + (rex & 4) * 2;
	unsigned second = at[1] >= 0xc0 ? (at[1] & 7) + (rex & 1) * 8 : X86_REGISTERS;
	bool is_arithmetic = *at < 0x38 && (*at & 5) == 1; /* from ADD to XOR, and not CMP */

	if ((*at == 0x81 || *at == 0x83) && second == RSP && middle != 7) {
		int64_t number = number_in(at + 2, size - 2);

		registers[RSP] = plus(registers[RSP], middle ? -number : number);
		registers[RSP].is_known &= middle == 0 || middle == 5;
	} else if ((*at == 0x89 || *at == 0x8b) && second != X86_REGISTERS) {
		unsigned from = *at == 0x89 ? first : second;

		registers[*at == 0x89 ? second : first] =
			from == RSP || from == RBP ? registers[from] : (struct sum){0};
	} else if (*at == 0x8b || *at == 0x8d) {
		struct sum place = place_of(path, rex, at + 1, size - 1);

		registers[first] = *at == 0x8d ? place : word_at(path, place);
	} else if (is_arithmetic && (*at & 2 ? first : second) == RSP) {
		registers[RSP].is_known = false;
	}
}

static void run(struct code_path *path, const uint8_t *at, size_t size)
{
	uint8_t rex = (*at & 0xf0) == 0x40 && size > 1 ? *at : 0;

	at += !!rex;
	size -= !!rex;
	unsigned reg = (*at & 7) + (rex & 1) * 8;

	if ((*at & 0xf8) == 0x50) {
		push(path, path->registers[reg]);
	} else if ((*at & 0xf8) == 0x58) {
		struct sum value = pop(path);

		path->registers[reg] = value;
	} else if (*at == 0x68 || *at == 0x6a || *at == 0x9c ||
		   (*at == 0xff && (at[1] >> 3 & 7) == 6)) {
		push(path, (struct sum){0});
	} else if (*at == 0x8f || *at == 0x9d) {
		pop(path);
	} else if (*at == 0xc9) { /* LEAVE */
		path->registers[RSP] = path->registers[RBP];
		path->registers[RBP] = pop(path);
	} else if (rex >= REX_WIDE && size > 1) {
		run_wide(path, rex, at, size);
	}
}

/*
 * The stack is aligned at each call. That shows when a path has run past a call that never returns,
 * and on into the next function.
 */
static bool is_aligned(const struct code_path *path, struct sum sp)
{
	return !path->at_call.is_known || !sp.is_known || sp.base != path->at_call.base ||
	       (sp.offset - (int64_t)path->at_call.offset) % CALL_ALIGNMENT == 0;
}

static void find(struct frame_search *search, const struct code_path *path,
		 enum frame_finding finding)
{
	struct sum sp = plus(path->registers[RSP], 0);

	if (finding > search->finding && sp.is_known && (sp.base == RSP || sp.base == RBP) &&
	    sp.offset >= 0 && word_at(path, sp).is_loaded && is_aligned(path, plus(sp, WORD))) {
		search->finding = finding;
		search->found = *path;
	}
}

static bool has_set_pointer(const struct code_path *path)
{
	const struct sum *pointer = &path->registers[RBP];

	return pointer->is_known && !pointer->is_loaded && pointer->base == RSP &&
	       pointer->offset == path->registers[RSP].offset;
}

/* Returns whether the path goes on. */
static bool take_instruction(struct frame_search *search, struct code_path *path)
{
	uint64_t offset = path->address - search->code.address;
	struct sum *sp = &path->registers[RSP];
	struct instruction next;

	if (offset >= search->code.bytes.size || map_get(&search->seen, path->address))
		return false;
	const uint8_t *bytes = search->code.bytes.data + offset;

	map_put(&search->seen, path->address, search);
	if (!x86_64_decode(bytes, search->code.bytes.size - offset, path->address, &next) ||
	    next.traps)
		return false;
	path->address = next.kind == INSTRUCTION_JUMP ? next.target : path->address + next.length;
	switch (next.kind) {
	case INSTRUCTION_RETURN:
	case INSTRUCTION_JUMP_IMPORTED:
	case INSTRUCTION_JUMP_COMPUTED:
		find(search, path,
		     next.kind == INSTRUCTION_JUMP_COMPUTED ? FRAME_IF_TAIL_JUMP : FRAME_RETURNS);
		return false;
	case INSTRUCTION_BRANCH:
		ARRAY_PUSH(search->waiting, search->waiting_count, *path);
		search->waiting[search->waiting_count - 1].address = next.target;
		return true;
	case INSTRUCTION_CALL:
		path->at_call = path->at_call.is_known ? path->at_call : plus(*sp, 0);
		return is_aligned(path, *sp);
	default:
		run(path, bytes, next.length);
		if (search->stops_at_pointer && has_set_pointer(path)) {
			*sp = path->registers[RBP];
			path->registers[RBP] = pop(path);
			find(search, path, FRAME_RETURNS);
			return false;
		}
		if (sp->is_known && !sp->is_loaded && sp->base == RBP)
			search->finding = FRAME_BY_POINTER;
		return true;
	}
}

static void add_sum(struct text *steps, struct sum sum, enum unwind_action action, unsigned reg)
{
	static const uint8_t dwarf[X86_REGISTERS] = {0, 2, 1,  3,  7,  6,  4,  5,
						     8, 9, 10, 11, 12, 13, 14, 15};

	rule_add(steps, sum.is_known ? UNWIND_REGISTER : UNWIND_UNKNOWN, dwarf[sum.base],
		 (uint64_t)(int64_t)sum.offset);
	if (sum.is_loaded)
		rule_add(steps, UNWIND_LOAD, 0, 0);
	rule_add(steps, action, dwarf[reg], 0);
}

static void add_steps(struct text *steps, struct code_path *path)
{
	struct sum caller = pop(path);

	add_sum(steps, path->registers[RSP], UNWIND_SET_BASE, 0);
	add_sum(steps, caller, UNWIND_SET_RETURN, 0);
	for (unsigned reg = RBX; reg < X86_REGISTERS; reg++) {
		struct sum sum = path->registers[reg];

		if ((reg == RBX || reg == RBP || reg >= R12) &&
		    (!sum.is_known || sum.is_loaded || sum.offset || sum.base != reg))
			add_sum(steps, sum, UNWIND_SET_REGISTER, reg);
	}
}

static void explore(struct frame_search *search, uint64_t address, bool returns_here)
{
	struct code_path path = {address, .at_call = {.base = RSP, .is_known = returns_here}};

	for (unsigned reg = 0; reg < X86_REGISTERS; reg++)
		path.registers[reg] = (struct sum){.base = (uint8_t)reg, .is_known = true};
	for (size_t taken = 0;
	     search->finding != FRAME_RETURNS && search->seen.count < INSTRUCTIONS_MAX;) {
		if (take_instruction(search, &path))
			continue;
		if (taken == search->waiting_count)
			break;
		path = search->waiting[taken++];
	}
	map_free(&search->seen, NULL);
	free(search->waiting);
}

enum frame_finding x86_frame_derive(struct text *steps, struct code_window code, uint64_t address,
				    bool returns_here)
{
	struct frame_search search = {.code = code};

	explore(&search, address, returns_here);
	if (search.finding == FRAME_RETURNS || search.finding == FRAME_IF_TAIL_JUMP)
		add_steps(steps, &search.found);
	return search.finding;
}

bool x86_frame_is_absent(struct text *steps, struct code_window code)
{
	struct frame_search search = {.code = code, .stops_at_pointer = true};
	const struct sum *sp = &search.found.registers[RSP];

	explore(&search, code.address, false);
	if (search.finding != FRAME_RETURNS || search.found.at_call.is_known || sp->base != RSP ||
	    sp->offset > WORD)
		return false;
	add_steps(steps, &search.found);
	return true;
}

bool x86_frame_has_pointer(struct code_window code, uint64_t start, uint64_t address)
{
	/* push %rbp; mov %rsp, %rbp. The first has an endbr64 before them. */
	static const char *const prologues[] = {"\xf3\x0f\x1e\xfa\x55\x48\x89\xe5",
						"\x55\x48\x89\xe5"};
	uint64_t offset = start - code.address;

	for (size_t i = 0; offset < code.bytes.size && i < COUNT_OF(prologues); i++) {
		size_t size = strlen(prologues[i]);

		if (size <= code.bytes.size - offset && size <= address - start &&
		    !memcmp(code.bytes.data + offset, prologues[i], size))
			return true;
	}
	return false;
}
