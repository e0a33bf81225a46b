/* Tells the AArch64 instructions that transfer control from the rest. */
#include <string.h>

#include "symbols/machine.h"

static uint64_t relative(uint64_t address, uint32_t field, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return address + (((field & (2 * sign - 1)) ^ sign) - sign) * 4;
}

/* The kernel neither steps nor imitates these. */
static bool is_unprobeable(uint32_t word)
{
	bool is_exception = word >> 24 == 0xd4;
	bool is_exclusive = (word & 0x3f800000) == 0x08000000;
	bool sets_system_register = word >> 20 == 0xd51;
	bool authenticates_branch = word >> 25 == 0x6b && word & 0x800;

	return is_exception || is_exclusive || sets_system_register || authenticates_branch;
}

static void note_traits(uint32_t word, struct instruction *out)
{
	/* UDF and BRK. */
	out->traps = !(word >> 16) || word >> 21 == 0x6a1;
	out->is_padding = !word || word == 0xd503201f;
	out->unprobeable = out->traps || is_unprobeable(word);
	if (out->kind == INSTRUCTION_JUMP_COMPUTED)
		out->jumps_through = (uint8_t)(1 + (word >> 5 & 31));
	else if (word >> 24 == 0x8b)
		out->adds_into = (uint8_t)(1 + (word & 31));
}

bool aarch64_decode(const uint8_t *code, size_t size, uint64_t address, struct instruction *out)
{
	uint32_t word;

	if (size < sizeof(word))
		return false;
	memcpy(&word, code, sizeof(word));
	*out = (struct instruction){.length = sizeof(word)};
	if ((word & 0xffff0000) == 0xd65f0000) {
		out->kind = INSTRUCTION_RETURN;
	} else if (word >> 26 == 0x25 || (word & 0xfeff0000) == 0xd63f0000) {
		out->kind = INSTRUCTION_CALL;
		out->target = word >> 26 == 0x25 ? relative(address, word, 26) : 0;
	} else if ((word & 0xfeff0000) == 0xd61f0000) {
		out->kind = INSTRUCTION_JUMP_COMPUTED;
	} else if (word >> 26 == 0x05) {
		out->kind = INSTRUCTION_JUMP;
		out->target = relative(address, word, 26);
	} else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) {
		out->kind = INSTRUCTION_BRANCH;
		out->target = relative(address, word >> 5, 19);
	} else if ((word & 0x7e000000) == 0x36000000) {
		/* tbz and tbnz keep the number of their bit where the others' offset goes on. */
		out->kind = INSTRUCTION_BRANCH;
		out->target = relative(address, word >> 5, 14);
	}
	note_traits(word, out);
	return true;
}
