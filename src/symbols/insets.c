#include "symbols/insets.h"

#include "symbols/code.h"
#include "symbols/contents.h"

#define STEPS_MAX 16
#define DEPTH_MAX 0xfff8
#define WORD 8
#define RSP 4
#define PREFIX_FS 0x64
#define REX_WIDE 0x48

struct plain_effect {
	int64_t growth; /* of the stack */
	uint16_t changed;
	bool stores;
};

struct plain_instruction {
	const uint8_t *at; /* its opcode */
	size_t size;	   /* from there on */
	uint8_t rex;
	bool is_of_thread; /* it has the prefix FS */
};

static struct plain_instruction without_prefixes(const struct image *image, uint64_t address,
						 unsigned length)
{
	size_t size;
	const uint8_t *start = image_bytes(image, address, &size), *at = start;
	bool is_of_thread = *at == PREFIX_FS;

	at += is_of_thread;
	uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;

	return (struct plain_instruction){at, length - (size_t)(at - start), rex, is_of_thread};
}

/* The thread's own block, a global and the stack. A fault elsewhere would hide the call. */
static bool is_safe_memory(struct plain_instruction in)
{
	uint8_t form = in.at[1] & 0xc7;

	if (form == 0x05 || (form & 7) != RSP || in.rex & 3)
		return form == 0x05 && !in.is_of_thread;
	return in.is_of_thread ? form == RSP && in.at[2] == 0x25 : in.at[2] == 0x24;
}

static bool read_stack_change(struct plain_instruction in, struct plain_effect *effect)
{
	int32_t number = in.at[2] - (in.at[2] & 0x80) * 2;

	if (in.size > 3)
		memcpy(&number, in.at + 2, sizeof(number));
	effect->growth = in.at[1] == 0xec ? number : -(int64_t)number;
	return in.rex == REX_WIDE && (in.at[1] == 0xec || in.at[1] == 0xc4); /* SUB or ADD */
}

static bool read_operands(struct plain_instruction in, struct plain_effect *effect)
{
	uint8_t opcode = *in.at, modrm = in.at[1];
	bool in_memory = modrm < 0xc0;
	bool has_number = opcode == 0x81 || opcode == 0x83;

	if (in_memory && opcode != 0x8d && !is_safe_memory(in))
		return false;
	/* CMP and TEST. */
	if ((has_number && (modrm >> 3 & 7) == 7) || (opcode | 2) == 0x3b || (opcode | 1) == 0x85)
		return true;
	if (has_number)
		return read_stack_change(in, effect);
	/* MOV and XOR into their first operand; MOV, LEA, XOR and MOVSXD into their second. */
	if (opcode == 0x89 || opcode == 0x31) {
		effect->stores = in_memory;
		effect->changed = in_memory ? 0 : 1U << ((modrm & 7) + (in.rex & 1) * 8);
		return !in_memory || ((modrm & 7) == RSP && !in.is_of_thread);
	}
	effect->changed = 1U << ((modrm >> 3 & 7) + (in.rex & 4) * 2);
	return opcode == 0x8b || opcode == 0x8d || opcode == 0x33 || opcode == 0x63;
}

/* False unless it is one of the few kinds that compilers put around a function's work. */
static bool read_effect(struct plain_instruction in, struct plain_effect *effect)
{
	bool pops = (*in.at & 0xf8) == 0x58;

	*effect = (struct plain_effect){.growth = pops ? -WORD : 0};
	if (in.size == 4 && !memcmp(in.at, "\xf3\x0f\x1e\xfa", 4)) /* ENDBR64 */
		return true;
	if (pops || (*in.at & 0xf8) == 0xb8)
		effect->changed = 1U << ((*in.at & 7) + (in.rex & 1) * 8);
	else if (in.size < 2 || !read_operands(in, effect))
		return false;
	return !(effect->changed & 1U << RSP);
}

/* PUSH of a register; CALL, JMP and the branches, each to a fixed place. */
static bool is_imitated(struct plain_instruction in)
{
	uint8_t opcode = *in.at;

	return !in.is_of_thread &&
	       ((opcode & 0xf8) == 0x50 || (opcode & 0xf0) == 0x70 || opcode == 0xe8 ||
		opcode == 0xe9 || opcode == 0xeb || (opcode == 0x0f && (in.at[1] & 0xf0) == 0x80));
}

static bool add_effect(struct inset *inset, const struct plain_effect *effect, int64_t growth)
{
	int64_t depth = inset->depth + growth;

	inset->depth = (uint32_t)depth;
	inset->changed |= effect->changed;
	return depth >= 0 && depth <= DEPTH_MAX && depth % WORD == 0;
}

bool inset_of_entry(const struct image *image, const struct function_flow *flow,
		    struct inset *inset)
{
	struct instruction instruction;
	struct plain_effect effect;

	*inset = (struct inset){.address = flow->extent.start};
	for (int i = 0; i < STEPS_MAX && code_decode(image, inset->address, &instruction); i++) {
		struct plain_instruction in =
			without_prefixes(image, inset->address, instruction.length);

		if (is_imitated(in))
			return i;
		inset->address += instruction.length;
		if (!read_effect(in, &effect) || !add_effect(inset, &effect, effect.growth) ||
		    !flow_only_runs_into(flow, inset->address))
			return false;
	}
	return false;
}

/* Moves to the instruction before, if that is the only way to this one. */
static bool step_back(const struct image *image, const struct function_flow *flow,
		      uint64_t *address, struct plain_instruction *in)
{
	struct instruction instruction;
	uint64_t end = *address;

	if (!flow_only_runs_into(flow, end))
		return false;
	do
		--*address;
	while (*address > flow->extent.start && !flow_has_instruction(flow, *address));
	if (!code_decode(image, *address, &instruction) || *address + instruction.length != end)
		return false;
	*in = without_prefixes(image, *address, instruction.length);
	return true;
}

bool inset_of_return(const struct image *image, const struct function_flow *flow, uint64_t address,
		     struct inset *inset)
{
	struct plain_instruction in = without_prefixes(image, address, 1);
	struct plain_effect effect;

	*inset = (struct inset){.address = address};
	if (*in.at != 0xc3)
		return false;
	for (int i = 0; i < STEPS_MAX && step_back(image, flow, &inset->address, &in); i++) {
		/* JNE, after a comparison with the thread's canary. */
		if (*in.at == 0x75 || (*in.at == 0x0f && in.at[1] == 0x85)) {
			address = inset->address;
			return step_back(image, flow, &address, &in) && in.is_of_thread;
		}
		if (!read_effect(in, &effect) || effect.stores ||
		    !add_effect(inset, &effect, -effect.growth))
			return false;
	}
	return false;
}
