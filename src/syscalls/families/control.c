/* A process's own settings: prctl, arch_prctl and personality. */
#include <linux/personality.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#ifdef __x86_64__
#include <asm/prctl.h>
#else
/* For recordings from x86, whose header this machine does not have. */
enum {
	ARCH_SET_GS = 0x1001,
	ARCH_SET_FS,
	ARCH_GET_FS,
	ARCH_GET_GS,
	ARCH_GET_CPUID = 0x1011,
	ARCH_SET_CPUID,
	ARCH_GET_XCOMP_SUPP = 0x1021,
	ARCH_GET_XCOMP_PERM,
	ARCH_REQ_XCOMP_PERM,
	ARCH_GET_XCOMP_GUEST_PERM,
	ARCH_REQ_XCOMP_GUEST_PERM,
	ARCH_MAP_VDSO_X32 = 0x2001,
	ARCH_MAP_VDSO_32,
	ARCH_MAP_VDSO_64,
};
#endif

#include "syscalls/families.h"

#define TASK_NAME_MAX 15

static CONSTANTS(options, "PR_", PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_GET_DUMPABLE,
		 PR_SET_DUMPABLE, PR_GET_UNALIGN, PR_SET_UNALIGN, PR_GET_KEEPCAPS, PR_SET_KEEPCAPS,
		 PR_GET_FPEMU, PR_SET_FPEMU, PR_GET_FPEXC, PR_SET_FPEXC, PR_GET_TIMING,
		 PR_SET_TIMING, PR_SET_NAME, PR_GET_NAME, PR_GET_ENDIAN, PR_SET_ENDIAN,
		 PR_GET_SECCOMP, PR_SET_SECCOMP, PR_CAPBSET_READ, PR_CAPBSET_DROP, PR_GET_TSC,
		 PR_SET_TSC, PR_GET_SECUREBITS, PR_SET_SECUREBITS, PR_SET_TIMERSLACK,
		 PR_GET_TIMERSLACK, PR_TASK_PERF_EVENTS_DISABLE, PR_TASK_PERF_EVENTS_ENABLE,
		 PR_MCE_KILL, PR_MCE_KILL_GET, PR_SET_MM, PR_SET_PTRACER, PR_SET_CHILD_SUBREAPER,
		 PR_GET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS, PR_GET_NO_NEW_PRIVS,
		 PR_GET_TID_ADDRESS, PR_SET_THP_DISABLE, PR_GET_THP_DISABLE, PR_SET_FP_MODE,
		 PR_GET_FP_MODE, PR_CAP_AMBIENT, PR_SVE_SET_VL, PR_SVE_GET_VL,
		 PR_GET_SPECULATION_CTRL, PR_SET_SPECULATION_CTRL, PR_PAC_RESET_KEYS,
		 PR_SET_TAGGED_ADDR_CTRL, PR_GET_TAGGED_ADDR_CTRL, PR_SET_IO_FLUSHER,
		 PR_GET_IO_FLUSHER, PR_SET_SYSCALL_USER_DISPATCH, PR_PAC_SET_ENABLED_KEYS,
		 PR_PAC_GET_ENABLED_KEYS, PR_SCHED_CORE, PR_SME_SET_VL, PR_SME_GET_VL, PR_SET_VMA);
static CONSTANTS(ambient_operations, "PR_CAP_AMBIENT_", PR_CAP_AMBIENT_IS_SET, PR_CAP_AMBIENT_RAISE,
		 PR_CAP_AMBIENT_LOWER, PR_CAP_AMBIENT_CLEAR_ALL);
static CONSTANTS(seccomp_modes, "SECCOMP_MODE_", SECCOMP_MODE_DISABLED, SECCOMP_MODE_STRICT,
		 SECCOMP_MODE_FILTER);
static CONSTANTS(area_operations, "PR_SET_VMA_", PR_SET_VMA_ANON_NAME);
static const struct constants tracers = {CONSTANT_FIELDS(NULL, "PR_SET_PTRACER_ANY", UINT32_MAX)};
/* The kernel keeps these names to itself. */
enum {
	SUID_DUMP_DISABLE,
	SUID_DUMP_USER,
	SUID_DUMP_ROOT
};
static CONSTANTS(dump_modes, "SUID_DUMP_", SUID_DUMP_DISABLE, SUID_DUMP_USER, SUID_DUMP_ROOT);
static CONSTANTS(personas, "PER_", PER_LINUX, PER_LINUX32, PER_BSD);
static CONSTANTS(persona_flags, "", UNAME26, ADDR_NO_RANDOMIZE, FDPIC_FUNCPTRS, MMAP_PAGE_ZERO,
		 ADDR_COMPAT_LAYOUT, READ_IMPLIES_EXEC, ADDR_LIMIT_32BIT, SHORT_INODE,
		 WHOLE_SECONDS, STICKY_TIMEOUTS, ADDR_LIMIT_3GB);
static CHOICE_THEN_FLAGS(personalities, personas, PER_MASK, persona_flags);

SHOW(show_task_name)
{
	print_string(view, value, TASK_NAME_MAX);
}

PLAN(plan_task_name)
{
	plan_string(plan, TASK_NAME_MAX);
}

static POINTER_TYPE(as_task_name, show_task_name, plan_task_name);
static SCALAR(a_signal, 4, as_signal);

#define UNUSED_FROM_3 HEX(arg3), HEX(arg4), HEX(arg5)

static const struct variant cases[] = {
	CASE(PR_SET_NAME, ARG(name, as_task_name)),
	CASE(PR_GET_NAME, ARG(name, as_task_name, .flow = FLOW_OUT)),
	CASE(PR_CAPBSET_READ, CHOICE(cap, capabilities)),
	CASE(PR_CAPBSET_DROP, CHOICE(cap, capabilities)),
	CASE(PR_CAP_AMBIENT, CHOICE(op, ambient_operations), CHOICE(cap, capabilities), HEX(arg4),
	     HEX(arg5)),
	CASE(PR_SET_PDEATHSIG, SIGNAL(sig)),
	CASE(PR_GET_PDEATHSIG, OUT(sig, a_signal)),
	CASE(PR_SET_DUMPABLE, CHOICE(mode, dump_modes)),
	CASE_RETURNING(PR_GET_DUMPABLE, RET(as_noted_choice, .constants = &dump_modes)),
	CASE(PR_SET_KEEPCAPS, ULONG(keep)),
	CASE(PR_GET_KEEPCAPS),
	CASE(PR_SET_SECCOMP, CHOICE(mode, seccomp_modes),
	     PTR(filter, IF_SET(1, SECCOMP_MODE_FILTER))),
	CASE(PR_GET_SECCOMP),
	CASE(PR_SET_SECUREBITS, HEX(bits)),
	CASE(PR_GET_SECUREBITS),
	CASE(PR_SET_TIMERSLACK, ULONG(ns)),
	CASE(PR_GET_TIMERSLACK),
	CASE(PR_SET_TIMING, ULONG(mode)),
	CASE(PR_GET_TIMING),
	CASE(PR_TASK_PERF_EVENTS_DISABLE),
	CASE(PR_TASK_PERF_EVENTS_ENABLE),
	CASE(PR_SET_PTRACER, NAMED_INT(pid, tracers)),
	CASE(PR_SET_CHILD_SUBREAPER, ULONG(set)),
	CASE(PR_GET_CHILD_SUBREAPER, OUT(set, a_uint)),
	CASE(PR_SET_NO_NEW_PRIVS, ULONG(set), UNUSED_FROM_3),
	CASE(PR_SET_THP_DISABLE, ULONG(set), UNUSED_FROM_3),
	CASE(PR_GET_TID_ADDRESS, OUT(addr, an_address)),
	CASE(PR_SET_VMA, CHOICE(attr, area_operations), PTR(addr), ULONG(size), STRING(name)),
};

static CONSTANTS(arch_codes, "ARCH_", ARCH_SET_FS, ARCH_SET_GS, ARCH_GET_FS, ARCH_GET_GS,
		 ARCH_GET_CPUID, ARCH_SET_CPUID, ARCH_GET_XCOMP_SUPP, ARCH_GET_XCOMP_PERM,
		 ARCH_REQ_XCOMP_PERM, ARCH_GET_XCOMP_GUEST_PERM, ARCH_REQ_XCOMP_GUEST_PERM,
		 ARCH_MAP_VDSO_X32, ARCH_MAP_VDSO_32, ARCH_MAP_VDSO_64);
static const struct variant arch_cases[] = {
	CASE(ARCH_GET_FS, OUT(addr, an_address)),
	CASE(ARCH_GET_GS, OUT(addr, an_address)),
	CASE(ARCH_GET_CPUID),
};

static const struct item old_personality = {
	.name = "", .type = &as_noted_flags, .constants = &personalities};
static const struct variant query_cases[] = {CASE(UINT32_MAX, XINT(persona))};

static const struct row rows[] = {
	CALL(prctl, CREDS, RET_INT, CHOICE(option, options),
	     BY_COMMAND(0, UINT32_MAX, cases, HEX(arg2), UNUSED_FROM_3)),
	CALL(arch_prctl, 0, RET_INT, CHOICE(code, arch_codes),
	     BY_COMMAND(0, UINT32_MAX, arch_cases, HEX(addr))),
	CALL(personality, 0, &old_personality,
	     BY_COMMAND(0, UINT32_MAX, query_cases, FLAGS(persona, personalities))),
	CALL(modify_ldt, 0, RET_INT, INT(func), PTR(ptr), ULONG(bytecount)),
	CALL(set_thread_area, 0, RET_INT, PTR(u_info)),
	CALL(get_thread_area, 0, RET_INT, PTR(u_info)),
	CALL(iopl, 0, RET_INT, INT(level)),
	CALL(ioperm, 0, RET_INT, HEX(from), HEX(num), INT(turn_on)),
	CALL(vm86, 0, RET_INT, ULONG(fn), PTR(v86)),
	CALL(vm86old, 0, RET_INT, PTR(info)),
	CALL(uretprobe, 0, RET_INT),
	CALL(uprobe, 0, RET_INT),
};

FAMILY(control_family, rows);
