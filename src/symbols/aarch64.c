/* Tells the AArch64 instructions that transfer control from the rest. */
#include <string.h>

#include "symbols/machine.h"

static uint64_t relative(uint64_t address, uint32_t field, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return address + (((field & (2 * sign - 1)) ^ sign) - sign) * 4;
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
	return true;
}
