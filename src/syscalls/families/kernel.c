/* Code that goes into the kernel: modules and kexec. */
#include <fcntl.h>
#include <linux/kexec.h>
#include <linux/module.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

static CONSTANTS(load_flags, "MODULE_INIT_", MODULE_INIT_IGNORE_MODVERSIONS,
		 MODULE_INIT_IGNORE_VERMAGIC, MODULE_INIT_COMPRESSED_FILE);
static CONSTANTS(unload_flags, "O_", O_NONBLOCK, O_TRUNC);
static CONSTANTS(kexec_file_flags, "KEXEC_FILE_", KEXEC_FILE_UNLOAD, KEXEC_FILE_ON_CRASH,
		 KEXEC_FILE_NO_INITRAMFS, KEXEC_FILE_DEBUG, KEXEC_FILE_NO_CMA,
		 KEXEC_FILE_FORCE_DTB);
static CONSTANTS(kexec_machines, "KEXEC_ARCH_", KEXEC_ARCH_DEFAULT, KEXEC_ARCH_386,
		 KEXEC_ARCH_X86_64, KEXEC_ARCH_ARM, KEXEC_ARCH_AARCH64, KEXEC_ARCH_68K,
		 KEXEC_ARCH_MIPS, KEXEC_ARCH_MIPS_LE, KEXEC_ARCH_PARISC, KEXEC_ARCH_PPC,
		 KEXEC_ARCH_PPC64, KEXEC_ARCH_S390, KEXEC_ARCH_SH, KEXEC_ARCH_IA_64,
		 KEXEC_ARCH_RISCV, KEXEC_ARCH_LOONGARCH);
static CONSTANTS(kexec_modifiers, "KEXEC_", KEXEC_ON_CRASH, KEXEC_PRESERVE_CONTEXT,
		 KEXEC_UPDATE_ELFCOREHDR, KEXEC_CRASH_HOTPLUG_SUPPORT);
static CHOICE_THEN_FLAGS(kexec_flags, kexec_machines, KEXEC_ARCH_MASK, kexec_modifiers);

#define RECORD struct kexec_segment
static STRUCT(a_segment, MEMBER(buf, as_address), UNSIGNED(bufsz), MEMBER(mem, as_address),
	      UNSIGNED(memsz));
#undef RECORD

SHOW(show_segments)
{
	if (view_length(view, item) > KEXEC_SEGMENT_MAX)
		print_address(view, value);
	else
		print_array(view, &a_segment, value, view_length(view, item));
}

PLAN(plan_segments)
{
	plan_array(plan, &a_segment, operand_length(plan, item));
}

static POINTER_TYPE(as_segments, show_segments, plan_segments);

static const struct row rows[] = {
	CALL(init_module, 0, RET_INT, PTR(module_image), ULONG(len), STRING(param_values)),
	CALL(finit_module, DESC, RET_INT, FD(fd), STRING(param_values), FLAGS(flags, load_flags)),
	CALL(delete_module, 0, RET_INT, STRING(name), FLAGS(flags, unload_flags)),
	CALL(kexec_load, 0, RET_INT, PTR(entry), ULONG(nr_segments),
	     ARG(segments, as_segments, .length = 1), LONG_FLAGS(flags, kexec_flags)),
	CALL(kexec_file_load, DESC, RET_INT, FD(kernel_fd), FD(initrd_fd), ULONG(cmdline_len),
	     BUFFER_IN(cmdline, 2), LONG_FLAGS(flags, kexec_file_flags)),
};

FAMILY(kernel_family, rows);
