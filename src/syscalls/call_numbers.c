#include "syscalls/call_numbers.h"

#include <linux/audit.h>

/* The first four are in the order of machine_abis. */
CONSTANTS(audit_machines, "AUDIT_ARCH_", AUDIT_ARCH_X86_64, AUDIT_ARCH_I386, AUDIT_ARCH_AARCH64,
	  AUDIT_ARCH_ARM, AUDIT_ARCH_ALPHA, AUDIT_ARCH_ARMEB, AUDIT_ARCH_IA64, AUDIT_ARCH_M68K,
	  AUDIT_ARCH_MIPS, AUDIT_ARCH_MIPSEL, AUDIT_ARCH_MIPS64, AUDIT_ARCH_MIPSEL64,
	  AUDIT_ARCH_PARISC, AUDIT_ARCH_PARISC64, AUDIT_ARCH_PPC, AUDIT_ARCH_PPC64,
	  AUDIT_ARCH_PPC64LE, AUDIT_ARCH_RISCV32, AUDIT_ARCH_RISCV64, AUDIT_ARCH_S390,
	  AUDIT_ARCH_S390X, AUDIT_ARCH_SH, AUDIT_ARCH_SPARC, AUDIT_ARCH_SPARC64);
static const enum abi machine_abis[] = {ABI_X86_64, ABI_I386, ABI_AARCH64, ABI_ARM};

void print_call_number(struct view *view, uint64_t number, uint32_t machine)
{
	size_t start = view->out->len;

	for (size_t i = 0; i < COUNT_OF(machine_abis); i++) {
		const struct syscall *syscall = syscall_by_number(machine_abis[i], (int64_t)number);
		bool own = machine_abis[i] == view->call->abi;

		if (audit_machines.values[i] != machine || !syscall ||
		    abi_native(machine_abis[i]) != abi_native(view->call->abi))
			continue;
		/* The target's own headers give that name another number. */
		put(view, own ? "__NR_" : "");
		put(view, syscall_name(syscall));
		constant_restyle(view->out, start,
				 own ? view->style->constants : view_commenting(view),
				 (int64_t)number, text_uint);
		return;
	}
	text_uint(view->out, number);
}
