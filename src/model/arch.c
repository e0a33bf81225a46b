#include "model/arch.h"

#include <libaudit.h>

#include "base/alloc.h"

#if defined(__x86_64__)
#include <sys/user.h>

/* The kernel's pt_regs is the start of the user_regs_struct that ptrace shows. */
#define REGISTER(name) offsetof(struct user_regs_struct, name)

const struct arch host_arch = {
	.native = ABI_X86_64,
	.compat = ABI_I386,
	.user_end = UINT64_C(1) << 56,
	.regs_nr = REGISTER(orig_rax),
	.regs_ret = REGISTER(rax),
	.regs_sp = REGISTER(rsp),
	.regs_args = {REGISTER(rdi), REGISTER(rsi), REGISTER(rdx), REGISTER(r10), REGISTER(r8),
		      REGISTER(r9)},
	.regs_mode = REGISTER(cs),
	.native_mode_test = "mode==0x33",
	.stack_register = "%sp",
	.argument_registers = {"%di", "%si", "%dx", "%cx", "%r8", "%r9"},
};
#elif defined(__aarch64__)
#define REGISTER(number) ((number)*8)

/* x0 holds the result by then. pt_regs goes on after pc and pstate with orig_x0 and syscallno. */
const struct arch host_arch = {
	.native = ABI_AARCH64,
	.compat = ABI_ARM,
	.user_end = UINT64_C(1) << 52,
	.regs_nr = REGISTER(35),
	.regs_ret = REGISTER(0),
	.regs_sp = REGISTER(31),
	.regs_args = {REGISTER(34), REGISTER(1), REGISTER(2), REGISTER(3), REGISTER(4),
		      REGISTER(5)},
	.regs_mode = REGISTER(33),
	.native_mode_test = "!(mode&0x10)", /* pstate's bit for AArch32 */
	.stack_register = "%sp",
	.argument_registers = {"%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7"},
};
#else
#error "systrail supports x86-64 and aarch64"
#endif

static const struct {
	const char *name;
	unsigned word_size;
	enum abi compat;
	int audit_machine;
} abis[ABI_COUNT] = {
	[ABI_X86_64] = {"x86_64", 8, ABI_I386, MACH_86_64},
	[ABI_I386] = {"i386", 4, ABI_I386, MACH_X86},
	[ABI_AARCH64] = {"aarch64", 8, ABI_ARM, MACH_AARCH64},
	[ABI_ARM] = {"arm", 4, ABI_ARM, MACH_ARM},
};

/* What libaudit 3.0.9 lacks or spells its own way. */
static const struct {
	enum abi abi;
	int nr;
	const char *name;
} corrections[] = {
	{ABI_X86_64, 17, "pread64"},
	{ABI_X86_64, 18, "pwrite64"},
	{ABI_X86_64, 335, "uretprobe"},
	{ABI_X86_64, 336, "uprobe"},
	{ABI_I386, 283, "kexec_load"},
	{ABI_I386, 423, "sched_rr_get_interval_time64"},
	{ABI_AARCH64, 61, "getdents64"},
	{ABI_AARCH64, 67, "pread64"},
	{ABI_AARCH64, 68, "pwrite64"},
	{ABI_AARCH64, 80, "fstat"},
	{ABI_ARM, 140, "_llseek"},
	{ABI_ARM, 142, "_newselect"},
	{ABI_ARM, 149, "_sysctl"},
	{ABI_ARM, 270, "arm_fadvise64_64"},
	{ABI_ARM, 335, "pselect6"},
	{ABI_ARM, 336, "ppoll"},
	{ABI_ARM, 341, "sync_file_range2"},
	{ABI_ARM, 346, "epoll_pwait"},
	{ABI_ARM, 423, "sched_rr_get_interval_time64"},
};

/* New calls have the same number on every ABI. */
#define FIRST_RECENT 451
static const char *const recent[] = {
	"cachestat",	     "fchmodat2",	  "map_shadow_stack", "futex_wake",
	"futex_wait",	     "futex_requeue",	  "statmount",	      "listmount",
	"lsm_get_self_attr", "lsm_set_self_attr", "lsm_list_modules", "mseal",
	"setxattrat",	     "getxattrat",	  "listxattrat",      "removexattrat",
	"open_tree_attr",    "file_getattr",	  "file_setattr",     "listns",
	"rseq_slice_yield",  "fchroot",
};

const char *abi_name(enum abi abi)
{
	return abis[abi].name;
}

unsigned abi_word_size(enum abi abi)
{
	return abis[abi].word_size;
}

enum abi abi_compat(enum abi native)
{
	return abis[native].compat;
}

bool abi_is_arm(enum abi abi)
{
	return abi == ABI_AARCH64 || abi == ABI_ARM;
}

enum abi abi_native(enum abi abi)
{
	return abi == ABI_I386 ? ABI_X86_64 : abi == ABI_ARM ? ABI_AARCH64 : abi;
}

uint64_t abi_tag_mask(enum abi abi)
{
	return abi == ABI_AARCH64 ? UINT64_C(0xff) << 56 : 0;
}

bool abi_renumbers_exec(enum abi native)
{
	return native == ABI_X86_64;
}

const char *abi_syscall_name(enum abi abi, int nr)
{
	if (nr >= FIRST_RECENT && nr < FIRST_RECENT + (int)COUNT_OF(recent))
		return recent[nr - FIRST_RECENT];
	for (size_t i = 0; i < COUNT_OF(corrections); i++)
		if (corrections[i].nr == nr && corrections[i].abi == abi)
			return corrections[i].name;
	return audit_syscall_to_name(nr, abis[abi].audit_machine);
}

bool abi_aligns_pairs(enum abi abi)
{
	return abi == ABI_ARM;
}

bool abi_packs_arguments(enum abi abi, int nr)
{
	enum {
		OLD_SELECT = 82,
		OLD_MMAP = 90
	};

	return abi == ABI_I386 && (nr == OLD_SELECT || nr == OLD_MMAP);
}

bool abi_swaps_clone_arguments(enum abi abi)
{
	return (abi == ABI_X86_64) != (host_arch.native == ABI_X86_64);
}
