/* Code that goes into the kernel: modules, kexec, BPF and perf events. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/kexec.h>
#include <linux/module.h>
#include <linux/perf_event.h>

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
static CONSTANTS(perf_flags, "PERF_FLAG_", PERF_FLAG_FD_NO_GROUP, PERF_FLAG_FD_OUTPUT,
		 PERF_FLAG_PID_CGROUP, PERF_FLAG_FD_CLOEXEC);
static CONSTANTS(bpf_commands, "BPF_", BPF_MAP_CREATE, BPF_MAP_LOOKUP_ELEM, BPF_MAP_UPDATE_ELEM,
		 BPF_MAP_DELETE_ELEM, BPF_MAP_GET_NEXT_KEY, BPF_PROG_LOAD, BPF_OBJ_PIN, BPF_OBJ_GET,
		 BPF_PROG_ATTACH, BPF_PROG_DETACH, BPF_PROG_TEST_RUN, BPF_PROG_GET_NEXT_ID,
		 BPF_MAP_GET_NEXT_ID, BPF_PROG_GET_FD_BY_ID, BPF_MAP_GET_FD_BY_ID,
		 BPF_OBJ_GET_INFO_BY_FD, BPF_PROG_QUERY, BPF_RAW_TRACEPOINT_OPEN, BPF_BTF_LOAD,
		 BPF_BTF_GET_FD_BY_ID, BPF_TASK_FD_QUERY, BPF_MAP_LOOKUP_AND_DELETE_ELEM,
		 BPF_MAP_FREEZE, BPF_BTF_GET_NEXT_ID, BPF_MAP_LOOKUP_BATCH,
		 BPF_MAP_LOOKUP_AND_DELETE_BATCH, BPF_MAP_UPDATE_BATCH, BPF_MAP_DELETE_BATCH,
		 BPF_LINK_CREATE, BPF_LINK_UPDATE, BPF_LINK_GET_FD_BY_ID, BPF_LINK_GET_NEXT_ID,
		 BPF_ENABLE_STATS, BPF_ITER_CREATE, BPF_LINK_DETACH, BPF_PROG_BIND_MAP);

static const struct row rows[] = {
	CALL(init_module, 0, RET_INT, PTR(module_image), ULONG(len), STRING(param_values)),
	CALL(finit_module, DESC, RET_INT, FD(fd), STRING(param_values), FLAGS(flags, load_flags)),
	CALL(delete_module, 0, RET_INT, STRING(name), FLAGS(flags, unload_flags)),
	CALL(kexec_load, 0, RET_INT, PTR(entry), ULONG(nr_segments), PTR(segments),
	     LONG_FLAGS(flags, kexec_flags)),
	CALL(kexec_file_load, DESC, RET_INT, FD(kernel_fd), FD(initrd_fd), ULONG(cmdline_len),
	     BUFFER_IN(cmdline, 2), LONG_FLAGS(flags, kexec_file_flags)),
	CALL(bpf, DESC, RET_INT, CHOICE(cmd, bpf_commands), PTR(attr), UINT(size)),
	CALL(perf_event_open, DESC, RET_FD, PTR(attr), INT(pid), INT(cpu), FD(group_fd),
	     LONG_FLAGS(flags, perf_flags)),
};

FAMILY(kernel_family, rows);
