#include "symbols/machine.h"

#include <elf.h>

#include "base/alloc.h"

#ifdef __aarch64__

static const struct machine machines[] = {{
	.elf = EM_AARCH64,
	.word = 8,
	.sp = "%sp",
	.ip = "%pc",
	.result = "%x0",
	.return_address = "%x30",
	.returned_to = "%x30",
	.call_bytes = "-4(%x30)",
	.arguments = {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7"},
	.go_arguments = {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7", "%x8"},
	.goroutine = "%x28",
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
		.returned_to = "-8(%sp)",
		.call_bytes = "-4(+0(%sp))",
		.pushed = 8,
		.popped_max = 8,
		.arguments = {"%di", "%si", "%dx", "%cx", "%r8", "%r9"},
		.go_arguments = {"%ax", "%bx", "%cx", "%di", "%si", "%r8", "%r9", "%r10", "%r11"},
		.goroutine = "%r14",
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
		.call_bytes = "-4(+0(%sp))",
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
