/* Code that goes into the kernel: modules and kexec. */
#include <fcntl.h>
#include <linux/kexec.h>
#include <linux/module.h>

#include "syscalls/families.h"

static CONSTANTS(load_flags, "MODULE_INIT_", MODULE_INIT_IGNORE_MODVERSIONS,
		 MODULE_INIT_IGNORE_VERMAGIC, MODULE_INIT_COMPRESSED_FILE);
static CONSTANTS(unload_flags, "O_", O_NONBLOCK, O_TRUNC);
static CONSTANTS(kexec_file_flags, "KEXEC_FILE_", KEXEC_FILE_UNLOAD, KEXEC_FILE_ON_CRASH,
		 KEXEC_FILE_NO_INITRAMFS);
static CONSTANTS(kexec_machines, "KEXEC_ARCH_", KEXEC_ARCH_DEFAULT, KEXEC_ARCH_386,
		 KEXEC_ARCH_X86_64, KEXEC_ARCH_ARM, KEXEC_ARCH_AARCH64);
static CONSTANTS(kexec_modifiers, "KEXEC_", KEXEC_ON_CRASH, KEXEC_PRESERVE_CONTEXT);
static CHOICE_THEN_FLAGS(kexec_flags, kexec_machines, KEXEC_ARCH_MASK, kexec_modifiers);

static const struct row rows[] = {
	CALL(init_module, 0, RET_INT, PTR(module_image), ULONG(len), STRING(param_values)),
	CALL(finit_module, DESC, RET_INT, FD(fd), STRING(param_values), FLAGS(flags, load_flags)),
	CALL(delete_module, 0, RET_INT, STRING(name), FLAGS(flags, unload_flags)),
	CALL(kexec_load, 0, RET_INT, PTR(entry), ULONG(nr_segments), PTR(segments),
	     LONG_FLAGS(flags, kexec_flags)),
	CALL(kexec_file_load, DESC, RET_INT, FD(kernel_fd), FD(initrd_fd), ULONG(cmdline_len),
	     BUFFER_IN(cmdline, 2), LONG_FLAGS(flags, kexec_file_flags)),
};

FAMILY(kernel_family, rows);
