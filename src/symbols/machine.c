#include "symbols/machine.h"

#include <elf.h>
#include <string.h>

#include "base/alloc.h"

#ifdef __aarch64__

static uint64_t relative(uint64_t address, uint32_t field, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return address + (((field & (2 * sign - 1)) ^ sign) - sign) * 4;
}

static bool aarch64_decode(const uint8_t *code, size_t size, uint64_t address,
			   struct instruction *out)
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
	} else if ((word & 0xfeff0000) == 0xd61f0000) {
		out->kind = INSTRUCTION_JUMP_COMPUTED;
	} else if (word >> 26 == 0x05) {
		out->kind = INSTRUCTION_JUMP;
		out->target = relative(address, word, 26);
	} else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) {
		out->kind = INSTRUCTION_BRANCH;
		out->target = relative(address, word >> 5, 19);
	}
	return true;
}

static const struct machine machines[] = {{
	.elf = EM_AARCH64,
	.word = 8,
	.sp = "%sp",
	.ip = "%pc",
	.result = "%x0",
	.return_address = "%x30",
	.arguments = {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7"},
	.go_arguments = {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7", "%x8"},
	.dwarf = {"%x0",  "%x1",  "%x2",  "%x3",  "%x4",  "%x5",  "%x6",  "%x7",
		  "%x8",  "%x9",  "%x10", "%x11", "%x12", "%x13", "%x14", "%x15",
		  "%x16", "%x17", "%x18", "%x19", "%x20", "%x21", "%x22", "%x23",
		  "%x24", "%x25", "%x26", "%x27", "%x28", "%x29", "%x30", "%sp"},
	.decode = aarch64_decode,
}};

#else

static const struct machine machines[] = {
	{
		.elf = EM_X86_64,
		.word = 8,
		.sp = "%sp",
		.ip = "%ip",
		.result = "%ax",
		.return_address = "+0(%sp)",
		.pushed = 8,
		.popped_max = 8,
		.arguments = {"%di", "%si", "%dx", "%cx", "%r8", "%r9"},
		.go_arguments = {"%ax", "%bx", "%cx", "%di", "%si", "%r8", "%r9", "%r10", "%r11"},
		.dwarf = {"%ax", "%dx", "%cx", "%bx", "%si", "%di", "%bp", "%sp", "%r8", "%r9",
			  "%r10", "%r11", "%r12", "%r13", "%r14", "%r15"},
		.decode = x86_64_decode,
	},
	{
		.elf = EM_386,
		.word = 4,
		.sp = "%sp",
		.ip = "%ip",
		.result = "%ax",
		.return_address = "+0(%sp)",
		.pushed = 4,
		.popped_max = 16,
		.dwarf = {"%ax", "%cx", "%dx", "%bx", "%sp", "%bp", "%si", "%di"},
		.decode = i386_decode,
	},
};

#endif

const struct machine *machine_for_elf(unsigned elf)
{
	for (size_t i = 0; i < COUNT_OF(machines); i++)
		if (machines[i].elf == elf)
			return &machines[i];
	return NULL;
}

const struct machine *machine_native(void)
{
	return &machines[0];
}
