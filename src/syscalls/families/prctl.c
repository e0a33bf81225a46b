/* The options of prctl. */
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <sys/param.h>

#include "syscalls/classic_bpf.h"
#include "syscalls/families.h"
#include "syscalls/newest.h"

#define TASK_NAME_MAX 15

/* The kernel keeps these names to itself. */
enum {
	SUID_DUMP_DISABLE,
	SUID_DUMP_USER,
	SUID_DUMP_ROOT
};
enum {
	PIDTYPE_PID,
	PIDTYPE_TGID,
	PIDTYPE_PGID,
	PIDTYPE_SID
};

static CONSTANTS(options, "PR_", PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_GET_DUMPABLE,
		 PR_SET_DUMPABLE, PR_GET_UNALIGN, PR_SET_UNALIGN, PR_GET_KEEPCAPS, PR_SET_KEEPCAPS,
		 PR_GET_FPEMU, PR_SET_FPEMU, PR_GET_FPEXC, PR_SET_FPEXC, PR_GET_TIMING,
		 PR_SET_TIMING, PR_SET_NAME, PR_GET_NAME, PR_GET_ENDIAN, PR_SET_ENDIAN,
		 PR_GET_SECCOMP, PR_SET_SECCOMP, PR_CAPBSET_READ, PR_CAPBSET_DROP, PR_GET_TSC,
		 PR_SET_TSC, PR_GET_SECUREBITS, PR_SET_SECUREBITS, PR_SET_TIMERSLACK,
		 PR_GET_TIMERSLACK, PR_TASK_PERF_EVENTS_DISABLE, PR_TASK_PERF_EVENTS_ENABLE,
		 PR_MCE_KILL, PR_MCE_KILL_GET, PR_SET_MM, PR_SET_PTRACER, PR_SET_CHILD_SUBREAPER,
		 PR_GET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS, PR_GET_NO_NEW_PRIVS,
		 PR_GET_TID_ADDRESS, PR_SET_THP_DISABLE, PR_GET_THP_DISABLE,
		 PR_MPX_ENABLE_MANAGEMENT, PR_MPX_DISABLE_MANAGEMENT, PR_SET_FP_MODE,
		 PR_GET_FP_MODE, PR_CAP_AMBIENT, PR_SVE_SET_VL, PR_SVE_GET_VL,
		 PR_GET_SPECULATION_CTRL, PR_SET_SPECULATION_CTRL, PR_PAC_RESET_KEYS,
		 PR_SET_TAGGED_ADDR_CTRL, PR_GET_TAGGED_ADDR_CTRL, PR_SET_IO_FLUSHER,
		 PR_GET_IO_FLUSHER, PR_SET_SYSCALL_USER_DISPATCH, PR_PAC_SET_ENABLED_KEYS,
		 PR_PAC_GET_ENABLED_KEYS, PR_SCHED_CORE, PR_SME_SET_VL, PR_SME_GET_VL, PR_SET_VMA,
		 PR_SET_MDWE, PR_GET_MDWE, PR_GET_AUXV, PR_SET_MEMORY_MERGE, PR_GET_MEMORY_MERGE,
		 PR_RISCV_V_SET_CONTROL, PR_RISCV_V_GET_CONTROL, PR_RISCV_SET_ICACHE_FLUSH_CTX,
		 PR_PPC_GET_DEXCR, PR_PPC_SET_DEXCR, PR_GET_SHADOW_STACK_STATUS,
		 PR_SET_SHADOW_STACK_STATUS, PR_LOCK_SHADOW_STACK_STATUS,
		 PR_TIMER_CREATE_RESTORE_IDS, PR_FUTEX_HASH, PR_RSEQ_SLICE_EXTENSION, PR_GET_CFI,
		 PR_SET_CFI);
static CONSTANTS(dump_modes, "SUID_DUMP_", SUID_DUMP_DISABLE, SUID_DUMP_USER, SUID_DUMP_ROOT);
static CONSTANTS(unaligned_flags, "PR_UNALIGN_", PR_UNALIGN_NOPRINT, PR_UNALIGN_SIGBUS);
static CONSTANTS(seccomp_modes, "SECCOMP_MODE_", SECCOMP_MODE_DISABLED, SECCOMP_MODE_STRICT,
		 SECCOMP_MODE_FILTER);
static CONSTANTS(counter_modes, "PR_TSC_", PR_TSC_ENABLE, PR_TSC_SIGSEGV);
static CONSTANTS(secure_bits, "SECBIT_", SECBIT_NOROOT, SECBIT_NOROOT_LOCKED,
		 SECBIT_NO_SETUID_FIXUP, SECBIT_NO_SETUID_FIXUP_LOCKED, SECBIT_KEEP_CAPS,
		 SECBIT_KEEP_CAPS_LOCKED, SECBIT_NO_CAP_AMBIENT_RAISE,
		 SECBIT_NO_CAP_AMBIENT_RAISE_LOCKED, SECBIT_EXEC_RESTRICT_FILE,
		 SECBIT_EXEC_RESTRICT_FILE_LOCKED, SECBIT_EXEC_DENY_INTERACTIVE,
		 SECBIT_EXEC_DENY_INTERACTIVE_LOCKED);
static CONSTANTS(kill_operations, "PR_MCE_KILL_", PR_MCE_KILL_CLEAR, PR_MCE_KILL_SET);
static CONSTANTS(kill_policies, "PR_MCE_KILL_", PR_MCE_KILL_LATE, PR_MCE_KILL_EARLY,
		 PR_MCE_KILL_DEFAULT);
static CONSTANTS(map_fields, "PR_SET_MM_", PR_SET_MM_START_CODE, PR_SET_MM_END_CODE,
		 PR_SET_MM_START_DATA, PR_SET_MM_END_DATA, PR_SET_MM_START_STACK,
		 PR_SET_MM_START_BRK, PR_SET_MM_BRK, PR_SET_MM_ARG_START, PR_SET_MM_ARG_END,
		 PR_SET_MM_ENV_START, PR_SET_MM_ENV_END, PR_SET_MM_AUXV, PR_SET_MM_EXE_FILE,
		 PR_SET_MM_MAP, PR_SET_MM_MAP_SIZE);
static const struct constants tracers = {CONSTANT_FIELDS(NULL, "PR_SET_PTRACER_ANY", UINT32_MAX)};
static CONSTANTS(float_modes, "PR_FP_MODE_", PR_FP_MODE_FR, PR_FP_MODE_FRE);
static CONSTANTS(ambient_operations, "PR_CAP_AMBIENT_", PR_CAP_AMBIENT_IS_SET, PR_CAP_AMBIENT_RAISE,
		 PR_CAP_AMBIENT_LOWER, PR_CAP_AMBIENT_CLEAR_ALL);
static CONSTANTS_OR(vector_flags, NULL, PR_SVE_SET_VL_ONEXEC, PR_SVE_VL_INHERIT);
static CONSTANTS_OR(matrix_flags, NULL, PR_SME_SET_VL_ONEXEC, PR_SME_VL_INHERIT);
static CONSTANTS(speculations, "PR_SPEC_", PR_SPEC_STORE_BYPASS, PR_SPEC_INDIRECT_BRANCH,
		 PR_SPEC_L1D_FLUSH);
static CONSTANTS(speculation_states, "PR_SPEC_", PR_SPEC_NOT_AFFECTED, PR_SPEC_PRCTL,
		 PR_SPEC_ENABLE, PR_SPEC_DISABLE, PR_SPEC_FORCE_DISABLE, PR_SPEC_DISABLE_NOEXEC);
static CONSTANTS(speculation_controls, "PR_SPEC_", PR_SPEC_ENABLE, PR_SPEC_DISABLE,
		 PR_SPEC_FORCE_DISABLE, PR_SPEC_DISABLE_NOEXEC);
static CONSTANTS(pointer_keys, "PR_PAC_", PR_PAC_APIAKEY, PR_PAC_APIBKEY, PR_PAC_APDAKEY,
		 PR_PAC_APDBKEY, PR_PAC_APGAKEY);
static CONSTANTS(address_keys, "PR_PAC_", PR_PAC_APIAKEY, PR_PAC_APIBKEY, PR_PAC_APDAKEY,
		 PR_PAC_APDBKEY);
static CONSTANTS_OR(tag_checks, NULL, PR_MTE_TCF_NONE, PR_MTE_TCF_SYNC, PR_MTE_TCF_ASYNC,
		    PR_MTE_TCF_MASK);
static CONSTANTS(dispatch_modes, "PR_SYS_DISPATCH_", PR_SYS_DISPATCH_OFF, PR_SYS_DISPATCH_ON,
		 PR_SYS_DISPATCH_INCLUSIVE_ON);
static CONSTANTS(core_operations, "PR_SCHED_CORE_", PR_SCHED_CORE_GET, PR_SCHED_CORE_CREATE,
		 PR_SCHED_CORE_SHARE_TO, PR_SCHED_CORE_SHARE_FROM);
static CONSTANTS(id_kinds, "PIDTYPE_", PIDTYPE_PID, PIDTYPE_TGID, PIDTYPE_PGID, PIDTYPE_SID);
static CONSTANTS(vector_states, "PR_RISCV_V_VSTATE_CTRL_", PR_RISCV_V_VSTATE_CTRL_DEFAULT,
		 PR_RISCV_V_VSTATE_CTRL_OFF, PR_RISCV_V_VSTATE_CTRL_ON);
static CONSTANTS(flush_contexts, "PR_RISCV_CTX_", PR_RISCV_CTX_SW_FENCEI_ON,
		 PR_RISCV_CTX_SW_FENCEI_OFF);
static CONSTANTS(flush_scopes, "PR_RISCV_SCOPE_", PR_RISCV_SCOPE_PER_PROCESS,
		 PR_RISCV_SCOPE_PER_THREAD);
static CONSTANTS(aspects, "PR_PPC_DEXCR_", PR_PPC_DEXCR_SBHE, PR_PPC_DEXCR_IBRTPD,
		 PR_PPC_DEXCR_SRAPD, PR_PPC_DEXCR_NPHIE);
static CONSTANTS(aspect_controls, "PR_PPC_DEXCR_CTRL_", PR_PPC_DEXCR_CTRL_EDITABLE,
		 PR_PPC_DEXCR_CTRL_SET, PR_PPC_DEXCR_CTRL_CLEAR, PR_PPC_DEXCR_CTRL_SET_ONEXEC,
		 PR_PPC_DEXCR_CTRL_CLEAR_ONEXEC);
static CONSTANTS(denials, "PR_MDWE_", PR_MDWE_REFUSE_EXEC_GAIN, PR_MDWE_NO_INHERIT);
static CONSTANTS(area_operations, "PR_SET_VMA_", PR_SET_VMA_ANON_NAME);

/* The kernel looks at no more than TASK_NAME_MAX bytes of a new name, so it does not see its end.
 */
SHOW(show_task_name)
{
	size_t seen = TASK_NAME_MAX + (item->flow == FLOW_OUT);
	bool cut;
	struct span name = memory_string(&view->call->memory, view->time, value, &cut);
	size_t shown = MIN(MIN(name.size, TASK_NAME_MAX), view->style->string_limit);

	if (!name.data || (cut && name.size < seen && shown == name.size)) {
		view_miss(view, value);
		print_address(view, value);
		return;
	}
	print_quoted(view, name.data, shown, name.size >= seen || shown < name.size);
}

PLAN(plan_task_name)
{
	plan_string(plan, TASK_NAME_MAX);
}

SHOW(show_long_signal)
{
	if (value <= INT32_MAX)
		print_signal(view, (int)value);
	else
		text_uint(view->out, value);
}

/* The kernel widens a 32-bit caller's value without its sign. */
SHOW(show_slack)
{
	text_int(view->out, (int64_t)value);
}

SHOW(show_tracer)
{
	(value == UINT32_MAX ? &as_named_int : &as_pid)->print(view, item, value);
}

/* Each of these appends a value's parts by name, or nothing if none has a name. */
typedef void describer(struct text *out, const struct constants *table, uint64_t value);

static void describe_flags(struct text *out, const struct constants *table, uint64_t value)
{
	size_t start = out->len;
	uint64_t rest = constant_put_flags(out, start, table, value);

	if (!value)
		constant_put_name(out, table, 0);
	if (rest && out->len > start) {
		text_char(out, '|');
		text_hex(out, rest);
	}
}

static void describe_length(struct text *out, const struct constants *table, uint64_t value)
{
	if (value <= PR_SVE_VL_LEN_MASK)
		return;
	constant_print_flags(out, CONSTANTS_NAMED, table, value & ~(uint64_t)PR_SVE_VL_LEN_MASK);
	text_char(out, '|');
	text_hex(out, value & PR_SVE_VL_LEN_MASK);
}

static void describe_tagging(struct text *out, const struct constants *table, uint64_t value)
{
	uint64_t tags = (value & PR_MTE_TAG_MASK) >> PR_MTE_TAG_SHIFT;
	uint64_t rest = value & ~(PR_TAGGED_ADDR_ENABLE | PR_MTE_TCF_MASK | PR_MTE_TAG_MASK);

	text_put(out, value & PR_TAGGED_ADDR_ENABLE ? "" : "!");
	text_put(out, "PR_TAGGED_ADDR_ENABLE|");
	constant_put_name(out, table, value & PR_MTE_TCF_MASK);
	if (tags) {
		text_char(out, '|');
		text_hex(out, tags);
		text_put(out, "<<PR_MTE_TAG_SHIFT");
	}
	if (rest) {
		text_char(out, '|');
		text_hex(out, rest);
	}
}

/* The table has the states, of which there is one for now and one for after an exec. */
static void describe_vector_use(struct text *out, const struct constants *table, uint64_t value)
{
	const uint64_t states[] = {value & PR_RISCV_V_VSTATE_CTRL_CUR_MASK,
				   (value & PR_RISCV_V_VSTATE_CTRL_NEXT_MASK) >> 2};
	uint64_t rest = value & ~(uint64_t)PR_RISCV_V_VSTATE_CTRL_MASK;

	for (size_t i = 0; i < COUNT_OF(states); i++) {
		if (!constant_put_name(out, table, states[i]))
			text_hex(out, states[i]);
		text_put(out, i ? "<<2|" : "|");
	}
	text_put(out, value & PR_RISCV_V_VSTATE_CTRL_INHERIT ? "" : "!");
	text_put(out, "PR_RISCV_V_VSTATE_CTRL_INHERIT");
	if (rest) {
		text_char(out, '|');
		text_hex(out, rest);
	}
}

static void print_described(struct view *view, const struct item *item, uint64_t value,
			    describer *describe)
{
	size_t start = view->out->len;

	describe(view->out, item->constants, value);
	if (view->out->len == start)
		text_hex(view->out, value);
	else
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
}

/* A result, with its description in parentheses if it has one. */
static void print_noted(struct view *view, const struct item *item, uint64_t value,
			describer *describe)
{
	text_hex(view->out, value);
	size_t end = view->out->len;

	put(view, " (");
	size_t start = view->out->len;

	describe(view->out, item->constants, value);
	if (view->out->len == start || view->style->constants == CONSTANTS_RAW)
		view->out->len = end;
	else
		put(view, ")");
}

/* clang-format off */
SHOW(show_length) { print_described(view, item, value, describe_length); }
SHOW(show_tagging) { print_described(view, item, value, describe_tagging); }
SHOW(show_noted_bits) { print_noted(view, item, value, describe_flags); }
SHOW(show_noted_length) { print_noted(view, item, value, describe_length); }
SHOW(show_noted_tagging) { print_noted(view, item, value, describe_tagging); }
/* clang-format on */

SHOW(show_vector_use)
{
	print_described(view, item, value, describe_vector_use);
}

static TEXT_TYPE(as_vector_use, show_vector_use);
static FLAT_TYPE(as_task_name, show_task_name, plan_task_name);
static const struct type as_slack = {.print = show_slack, .kind = VALUE_NUMBER};
static const struct type as_tracer = {.print = show_tracer, .kind = VALUE_NUMBER};
static TEXT_TYPE(as_long_signal, show_long_signal);
static TEXT_TYPE(as_length, show_length);
static TEXT_TYPE(as_tagging, show_tagging);
static TEXT_TYPE(as_noted_bits, show_noted_bits);
static TEXT_TYPE(as_noted_length, show_noted_length);
static TEXT_TYPE(as_noted_tagging, show_noted_tagging);
static SCALAR(a_signal, 4, as_signal);
static SCALAR(an_unaligned_mode, 4, as_flags, .constants = &unaligned_flags);
static SCALAR(a_counter_mode, 4, as_choice, .constants = &counter_modes);
static SCALAR(a_cookie, 8, as_hex);

#define FROM_4 HEX(arg4), HEX(arg5)
#define FROM_3 HEX(arg3), FROM_4
#define FROM_2 HEX(arg2), FROM_3
#define NOTED(type, table) RET(type, .constants = &(table))
/* The other arguments depend on the second. */
#define BY_SECOND(cases, ...) BY_COMMAND(1, UINT32_MAX, cases, __VA_ARGS__)
#define SPECULATION(which) CASE(which, LONG_CHOICE(control, speculation_controls))

static const struct variant seccomp_cases[] = {
	CASE(SECCOMP_MODE_STRICT),
	CASE(SECCOMP_MODE_FILTER, IN(filter, a_seccomp_filter)),
};
static const struct variant kill_cases[] = {
	CASE(PR_MCE_KILL_SET, LONG_CHOICE(policy, kill_policies), FROM_4),
};
static const struct variant ambient_cases[] = {
	CASE(PR_CAP_AMBIENT_IS_SET, LONG_CHOICE(cap, capabilities), FROM_4),
	CASE(PR_CAP_AMBIENT_RAISE, LONG_CHOICE(cap, capabilities), FROM_4),
	CASE(PR_CAP_AMBIENT_LOWER, LONG_CHOICE(cap, capabilities), FROM_4),
};
static const struct variant speculation_cases[] = {
	SPECULATION(PR_SPEC_STORE_BYPASS),
	SPECULATION(PR_SPEC_INDIRECT_BRANCH),
	SPECULATION(PR_SPEC_L1D_FLUSH),
};
static const struct variant core_cases[] = {CASE(PR_SCHED_CORE_GET, OUT(cookie, a_cookie))};
static const struct variant area_cases[] = {
	CASE(PR_SET_VMA_ANON_NAME, PTR(addr), ULONG(size), STRING(name)),
};

static const struct variant cases[] = {
	CASE(PR_SET_PDEATHSIG, ARG(sig, as_long_signal)),
	CASE(PR_GET_PDEATHSIG, OUT(sig, a_signal)),
	CASE(PR_SET_DUMPABLE, LONG_CHOICE(mode, dump_modes)),
	CASE_RETURNING(PR_GET_DUMPABLE, NOTED(as_noted_choice, dump_modes)),
	CASE(PR_SET_UNALIGN, FLAGS(mode, unaligned_flags)),
	CASE(PR_GET_UNALIGN, OUT(mode, an_unaligned_mode)),
	CASE(PR_SET_KEEPCAPS, ULONG(keep)),
	CASE(PR_GET_KEEPCAPS),
	CASE(PR_SET_FPEMU, ULONG(mode)),
	CASE(PR_GET_FPEMU, OUT(mode, a_uint)),
	CASE(PR_SET_FPEXC, ULONG(mode)),
	CASE(PR_GET_FPEXC, OUT(mode, a_uint)),
	CASE(PR_SET_TIMING, ULONG(mode)),
	CASE(PR_GET_TIMING),
	CASE(PR_SET_NAME, ARG(name, as_task_name)),
	CASE(PR_GET_NAME, ARG(name, as_task_name, .flow = FLOW_OUT)),
	CASE(PR_SET_ENDIAN, ULONG(mode)),
	CASE(PR_GET_ENDIAN, OUT(mode, a_uint)),
	CASE(PR_SET_SECCOMP, LONG_CHOICE(mode, seccomp_modes), BY_SECOND(seccomp_cases, FROM_3)),
	CASE(PR_GET_SECCOMP),
	CASE(PR_CAPBSET_READ, LONG_CHOICE(cap, capabilities)),
	CASE(PR_CAPBSET_DROP, LONG_CHOICE(cap, capabilities)),
	CASE(PR_SET_TSC, CHOICE(mode, counter_modes)),
	CASE(PR_GET_TSC, OUT(mode, a_counter_mode)),
	CASE(PR_SET_SECUREBITS, LONG_FLAGS(bits, secure_bits)),
	CASE_RETURNING(PR_GET_SECUREBITS, NOTED(as_noted_bits, secure_bits)),
	CASE(PR_SET_TIMERSLACK, ARG(ns, as_slack)),
	CASE(PR_GET_TIMERSLACK),
	CASE(PR_TASK_PERF_EVENTS_DISABLE),
	CASE(PR_TASK_PERF_EVENTS_ENABLE),
	CASE(PR_MCE_KILL, LONG_CHOICE(op, kill_operations), BY_SECOND(kill_cases, FROM_3)),
	CASE_RETURNING(PR_MCE_KILL_GET, NOTED(as_noted_choice, kill_policies), FROM_2),
	CASE(PR_SET_MM, CHOICE(field, map_fields), FROM_3),
	CASE(PR_SET_PTRACER, ARG(pid, as_tracer, .size = 4, .constants = &tracers)),
	CASE(PR_SET_CHILD_SUBREAPER, ULONG(set)),
	CASE(PR_GET_CHILD_SUBREAPER, OUT(set, a_uint)),
	CASE(PR_SET_NO_NEW_PRIVS, ULONG(set), FROM_3),
	CASE(PR_GET_TID_ADDRESS, OUT(addr, an_address)),
	CASE(PR_SET_THP_DISABLE, ULONG(set), FROM_3),
	CASE(PR_SET_FP_MODE, FLAGS(mode, float_modes)),
	CASE_RETURNING(PR_GET_FP_MODE, NOTED(as_noted_bits, float_modes)),
	CASE(PR_CAP_AMBIENT, LONG_CHOICE(op, ambient_operations), BY_SECOND(ambient_cases, FROM_3)),
	CASE_RETURNING(PR_SVE_SET_VL, NOTED(as_noted_length, vector_flags),
		       ARG(length, as_length, .constants = &vector_flags)),
	CASE_RETURNING(PR_SVE_GET_VL, NOTED(as_noted_length, vector_flags)),
	CASE_RETURNING(PR_SME_SET_VL, NOTED(as_noted_length, matrix_flags),
		       ARG(length, as_length, .constants = &matrix_flags)),
	CASE_RETURNING(PR_SME_GET_VL, NOTED(as_noted_length, matrix_flags)),
	CASE(PR_SET_SPECULATION_CTRL, LONG_CHOICE(which, speculations),
	     BY_SECOND(speculation_cases, HEX(control))),
	CASE_RETURNING(PR_GET_SPECULATION_CTRL, NOTED(as_noted_bits, speculation_states),
		       LONG_CHOICE(which, speculations)),
	CASE(PR_PAC_RESET_KEYS, LONG_FLAGS(keys, pointer_keys), FROM_3),
	CASE(PR_PAC_SET_ENABLED_KEYS, LONG_FLAGS(keys, address_keys),
	     LONG_FLAGS(enabled, address_keys), FROM_4),
	CASE_RETURNING(PR_PAC_GET_ENABLED_KEYS, NOTED(as_noted_bits, address_keys), FROM_2),
	CASE(PR_SET_TAGGED_ADDR_CTRL, ARG(mode, as_tagging, .constants = &tag_checks), FROM_3),
	CASE_RETURNING(PR_GET_TAGGED_ADDR_CTRL, NOTED(as_noted_tagging, tag_checks), FROM_2),
	CASE(PR_SET_IO_FLUSHER, ULONG(set), FROM_3),
	CASE(PR_SET_SYSCALL_USER_DISPATCH, LONG_CHOICE(mode, dispatch_modes), HEX(offset),
	     HEX(length), PTR(selector)),
	CASE(PR_SCHED_CORE, CHOICE(op, core_operations), PID(pid),
	     ARG(scope, as_commented_choice, .size = 4, .constants = &id_kinds),
	     BY_SECOND(core_cases, PTR(cookie))),
	CASE(PR_SET_MDWE, LONG_FLAGS(flags, denials), FROM_3),
	CASE_RETURNING(PR_GET_MDWE, NOTED(as_noted_bits, denials), FROM_2),
	CASE(PR_RISCV_V_SET_CONTROL, ARG(control, as_vector_use, .constants = &vector_states)),
	CASE(PR_RISCV_V_GET_CONTROL),
	CASE(PR_RISCV_SET_ICACHE_FLUSH_CTX, LONG_CHOICE(context, flush_contexts),
	     LONG_CHOICE(scope, flush_scopes)),
	CASE(PR_PPC_GET_DEXCR, LONG_CHOICE(which, aspects), FROM_3),
	CASE(PR_PPC_SET_DEXCR, LONG_CHOICE(which, aspects), LONG_FLAGS(control, aspect_controls),
	     FROM_4),
	CASE(PR_SET_VMA, LONG_CHOICE(attr, area_operations), BY_SECOND(area_cases, FROM_3)),
};

static const struct row rows[] = {
	CALL(prctl, CREDS, RET_INT, CHOICE(option, options),
	     BY_COMMAND(0, UINT32_MAX, cases, FROM_2)),
};

FAMILY(prctl_family, rows);
