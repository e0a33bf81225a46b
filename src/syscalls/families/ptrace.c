/* The requests of ptrace. */
#include <elf.h>
#include <linux/ptrace.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/uio.h>

#include "syscalls/call_numbers.h"
#include "syscalls/classic_bpf.h"
#include "syscalls/families.h"
#include "syscalls/newest.h"
#include "syscalls/registers.h"

#define PTRACE_PEEKUSER PTRACE_PEEKUSR
#define PTRACE_POKEUSER PTRACE_POKEUSR
#ifndef __x86_64__
/* For recordings from x86, whose header this machine does not have. */
enum {
	PTRACE_GETREGS = 12,
	PTRACE_SETREGS,
	PTRACE_GETFPREGS,
	PTRACE_SETFPREGS,
	PTRACE_GETFPXREGS = 18,
	PTRACE_SETFPXREGS,
	PTRACE_OLDSETOPTIONS = 21,
	PTRACE_GET_THREAD_AREA = 25,
	PTRACE_SET_THREAD_AREA,
	PTRACE_ARCH_PRCTL = 30,
	PTRACE_SINGLEBLOCK = 33,
};
#endif
/* What arm64's kernel calls the requests that only its 32-bit programs have. */
enum {
	COMPAT_PTRACE_GETREGS = 12,
	COMPAT_PTRACE_SETREGS,
	COMPAT_PTRACE_GETFPREGS,
	COMPAT_PTRACE_SETFPREGS,
	COMPAT_PTRACE_GET_THREAD_AREA = 22,
	COMPAT_PTRACE_SET_SYSCALL,
	COMPAT_PTRACE_GETVFPREGS = 27,
	COMPAT_PTRACE_SETVFPREGS,
	COMPAT_PTRACE_GETHBPREGS,
	COMPAT_PTRACE_SETHBPREGS,
};

static CONSTANTS(requests, "PTRACE_", PTRACE_TRACEME, PTRACE_PEEKTEXT, PTRACE_PEEKDATA,
		 PTRACE_PEEKUSER, PTRACE_POKETEXT, PTRACE_POKEDATA, PTRACE_POKEUSER, PTRACE_CONT,
		 PTRACE_KILL, PTRACE_SINGLESTEP, PTRACE_ATTACH, PTRACE_DETACH, PTRACE_SYSCALL,
		 PTRACE_SETOPTIONS, PTRACE_GETEVENTMSG, PTRACE_GETSIGINFO, PTRACE_SETSIGINFO,
		 PTRACE_GETREGSET, PTRACE_SETREGSET, PTRACE_SEIZE, PTRACE_INTERRUPT, PTRACE_LISTEN,
		 PTRACE_PEEKSIGINFO, PTRACE_GETSIGMASK, PTRACE_SETSIGMASK,
		 PTRACE_SECCOMP_GET_FILTER, PTRACE_SECCOMP_GET_METADATA, PTRACE_GET_SYSCALL_INFO,
		 PTRACE_GET_RSEQ_CONFIGURATION, PTRACE_SYSEMU, PTRACE_SYSEMU_SINGLESTEP,
		 PTRACE_SET_SYSCALL_USER_DISPATCH_CONFIG, PTRACE_GET_SYSCALL_USER_DISPATCH_CONFIG,
		 PTRACE_SET_SYSCALL_INFO);
static CONSTANTS(arm64_requests, "PTRACE_", PTRACE_PEEKMTETAGS, PTRACE_POKEMTETAGS);
static CONSTANTS(arm_requests, "PTRACE_", COMPAT_PTRACE_GETREGS, COMPAT_PTRACE_SETREGS,
		 COMPAT_PTRACE_GETFPREGS, COMPAT_PTRACE_SETFPREGS, COMPAT_PTRACE_GET_THREAD_AREA,
		 COMPAT_PTRACE_SET_SYSCALL, COMPAT_PTRACE_GETVFPREGS, COMPAT_PTRACE_SETVFPREGS,
		 COMPAT_PTRACE_GETHBPREGS, COMPAT_PTRACE_SETHBPREGS);
static CONSTANTS(x86_requests, "PTRACE_", PTRACE_GETREGS, PTRACE_SETREGS, PTRACE_GETFPREGS,
		 PTRACE_SETFPREGS, PTRACE_OLDSETOPTIONS, PTRACE_GETFPXREGS, PTRACE_SETFPXREGS,
		 PTRACE_GET_THREAD_AREA, PTRACE_SET_THREAD_AREA, PTRACE_ARCH_PRCTL,
		 PTRACE_SINGLEBLOCK);
static CONSTANTS(options, "PTRACE_O_", PTRACE_O_TRACESYSGOOD, PTRACE_O_TRACEFORK,
		 PTRACE_O_TRACEVFORK, PTRACE_O_TRACECLONE, PTRACE_O_TRACEEXEC,
		 PTRACE_O_TRACEVFORKDONE, PTRACE_O_TRACEEXIT, PTRACE_O_TRACESECCOMP,
		 PTRACE_O_EXITKILL, PTRACE_O_SUSPEND_SECCOMP);
static CONSTANTS(register_sets, "NT_", NT_PRSTATUS, NT_FPREGSET, NT_PRPSINFO, NT_PRXREG,
		 NT_PLATFORM, NT_AUXV, NT_GWINDOWS, NT_ASRS, NT_PSTATUS, NT_PSINFO, NT_PRCRED,
		 NT_UTSNAME, NT_LWPSTATUS, NT_LWPSINFO, NT_PRFPXREG, NT_SIGINFO, NT_FILE,
		 NT_PRXFPREG, NT_386_TLS, NT_386_IOPERM, NT_X86_XSTATE, NT_ARM_VFP, NT_ARM_TLS,
		 NT_ARM_HW_BREAK, NT_ARM_HW_WATCH, NT_ARM_SYSTEM_CALL, NT_ARM_SVE, NT_ARM_PAC_MASK,
		 NT_ARM_PACA_KEYS, NT_ARM_PACG_KEYS, NT_ARM_TAGGED_ADDR_CTRL,
		 NT_ARM_PAC_ENABLED_KEYS, NT_PPC_DEXCR, NT_PPC_HASHKEYR, NT_X86_SHSTK,
		 NT_X86_XSAVE_LAYOUT, NT_ARM_ZT, NT_ARM_FPMR, NT_ARM_POE, NT_ARM_GCS, NT_RISCV_CSR,
		 NT_RISCV_VECTOR, NT_RISCV_TAGGED_ADDR_CTRL, NT_RISCV_USER_CFI,
		 NT_LOONGARCH_HW_BREAK, NT_LOONGARCH_HW_WATCH);
static CONSTANTS(peek_flags, "PTRACE_PEEKSIGINFO_", PTRACE_PEEKSIGINFO_SHARED);
static CONSTANTS(stops, "PTRACE_SYSCALL_INFO_", PTRACE_SYSCALL_INFO_NONE, PTRACE_SYSCALL_INFO_ENTRY,
		 PTRACE_SYSCALL_INFO_EXIT, PTRACE_SYSCALL_INFO_SECCOMP);

static bool has_name(struct view *view, const struct constants *table, uint64_t value)
{
	size_t start = view->out->len;
	bool found = constant_put_name(view->out, table, value);

	view->out->len = start;
	return found;
}

SHOW(show_request)
{
	static const struct constants *const own_requests[ABI_COUNT] = {
		[ABI_X86_64] = &x86_requests,
		[ABI_I386] = &x86_requests,
		[ABI_AARCH64] = &arm64_requests,
		[ABI_ARM] = &arm_requests,
	};
	const struct constants *own = own_requests[view->call->abi];

	if (view->call->abi == ABI_AARCH64 && has_name(view, &arm_requests, value))
		constant_print(view->out, view_commenting(view), &arm_requests, value);
	else
		print_choice(view, has_name(view, own, value) ? own : &requests, value);
}

SHOW(show_user_offset)
{
	print_user_offset(view, value);
}

/* The old requests for registers: the item's length is the number of the set. */
SHOW(show_registers)
{
	print_register_set(view, item->length, value,
			   register_set_size(view->call->abi, item->length));
}

PLAN(plan_registers)
{
	size_t size = register_set_size(plan->abi, item->length);

	if (size)
		plan_bytes(plan, size);
}

/* The kernel shortens iov_len to the size of the set. */
SHOW(show_register_vector)
{
	bool reads = item->flow == FLOW_BOTH;
	struct iovec before, after;

	if (!view_load(view, MEMORY_BEFORE, value, &a_remote_iovec, &before) ||
	    (view_succeeded(view) &&
	     !view_load(view, MEMORY_AFTER, value, &a_remote_iovec, &after))) {
		print_address(view, value);
		return;
	}
	if (!view_succeeded(view))
		after = before;
	put(view, "{iov_base=");
	view->time = reads ? MEMORY_AFTER : MEMORY_BEFORE;
	print_register_set(view, (uint32_t)view->args[2], (uintptr_t)before.iov_base,
			   !reads		  ? before.iov_len
			   : view_succeeded(view) ? after.iov_len
						  : 0);
	print_uint(view, ", iov_len=", before.iov_len);
	if (after.iov_len != before.iov_len)
		print_uint(view, " => ", after.iov_len);
	put(view, "}");
}

static void plan_vector_at(struct plan *plan, enum fetch_when when, bool with_registers)
{
	const struct fetch argument = plan->base;
	unsigned word = plan_word(plan);

	plan->base.when = when;
	plan->base.unrolled = with_registers;
	plan->base = plan_follow(plan, plan_object(plan, &a_remote_iovec), 0);
	if (with_registers)
		plan_elements(plan, operand_member(word, word), 1, REGISTER_SET_MAX);
	plan->base = argument;
}

PLAN(plan_register_vector)
{
	plan_vector_at(plan, FETCH_ENTRY, item->flow != FLOW_BOTH);
	plan_vector_at(plan, FETCH_OUT, item->flow == FLOW_BOTH);
}

/* The result counts them, and each has the room of a whole siginfo_t. */
SHOW(show_siginfos)
{
	uint64_t count = (uint64_t)view->call->ret;
	uint64_t shown = MIN(count, view_array_limit(view));

	if (!value ||
	    (shown && !view_struct(view, MEMORY_AFTER, value, shown * sizeof(siginfo_t)).data)) {
		print_address(view, value);
		return;
	}
	put(view, "[");
	for (uint64_t i = 0; i < shown; i++) {
		print_pointer(view, &a_siginfo, value + i * sizeof(siginfo_t));
		put(view, i + 1 < count ? ", " : "");
	}
	put(view, shown < count ? "...]" : "]");
}

PLAN(plan_siginfos)
{
	plan_elements(plan, operand_argument(plan, LENGTH_RESULT), sizeof(siginfo_t),
		      plan_array_limit(plan, sizeof(siginfo_t)));
}

SHOW(show_filter)
{
	print_seccomp_instructions(view, value, (uint64_t)view->call->ret);
}

PLAN(plan_filter)
{
	plan_instructions(plan, operand_argument(plan, LENGTH_RESULT));
}

/* The caller fills in the first member, and the result says how much the kernel wrote. */
SHOW(show_metadata)
{
	struct seccomp_metadata metadata;
	uint64_t written = view_succeeded(view) ? (uint64_t)view->call->ret : 0;

	if (view->args[2] < sizeof(metadata.filter_off) ||
	    !view_peek(view, MEMORY_BEFORE, value, &metadata, sizeof(metadata.filter_off))) {
		print_address(view, value);
		return;
	}
	print_uint(view, "{filter_off=", metadata.filter_off);
	if (written >= sizeof(metadata) &&
	    view_peek(view, MEMORY_AFTER, value, &metadata, sizeof(metadata))) {
		put(view, ", flags=");
		print_flags(view, &seccomp_filter_flags, metadata.flags);
		put(view, written > sizeof(metadata) ? ", ..." : "");
	} else if (written > sizeof(metadata.filter_off)) {
		put(view, ", ???");
	}
	put(view, "}");
}

PLAN(plan_metadata)
{
	plan_elements(plan, operand_argument(plan, 2), 1, sizeof(struct seccomp_metadata));
	plan->base.when = FETCH_ENTRY;
	plan_bytes(plan, sizeof(uint64_t));
}

#define END_OF(member) \
	(offsetof(struct ptrace_syscall_info, member) + \
	 sizeof(((struct ptrace_syscall_info *)0)->member))

/* A stop at a call's entry and one at its filter have the same first members. */
static void print_entry(struct view *view, const struct ptrace_syscall_info *info, size_t size)
{
	bool at_filter = info->op == PTRACE_SYSCALL_INFO_SECCOMP;

	put(view, at_filter ? ", seccomp={nr=" : ", entry={nr=");
	print_call_number(view, info->entry.nr, info->arch);
	if (size >= END_OF(entry.args[0])) {
		put(view, ", args=");
		print_registers(view, info->entry.args, sizeof(uint64_t),
				(MIN(size, END_OF(entry)) - END_OF(entry.nr)) / sizeof(uint64_t));
	}
	if (at_filter && size >= END_OF(seccomp.ret_data))
		print_uint(view, ", ret_data=", info->seccomp.ret_data);
	put(view, "}");
}

static void print_exit(struct view *view, const struct ptrace_syscall_info *info, size_t size)
{
	int64_t result = info->exit.rval;
	const char *error = info->exit.is_error && result < 0 && result > INT32_MIN
				    ? errno_name((int)-result)
				    : NULL;

	put(view, ", exit={rval=");
	size_t start = view->out->len;

	if (error) {
		text_printf(view->out, "-%s", error);
		constant_restyle(view->out, start, view->style->constants, result,
				 constant_put_decimal);
	} else {
		text_int(view->out, result);
	}
	if (size >= END_OF(exit.is_error))
		print_uint(view, ", is_error=", info->exit.is_error);
	put(view, "}");
}

SHOW(show_syscall_info)
{
	struct ptrace_syscall_info info = {0};
	size_t size = MIN(MIN(view->args[2], (uint64_t)view->call->ret), sizeof(info));

	if (!size || !view_peek(view, MEMORY_AFTER, value, &info, size)) {
		print_address(view, value);
		return;
	}
	put(view, "{op=");
	print_choice(view, &stops, info.op);
	if (size >= END_OF(arch)) {
		put(view, ", arch=");
		print_choice(view, &audit_machines, info.arch);
	}
	if (size >= END_OF(instruction_pointer))
		print_hex(view, ", instruction_pointer=", info.instruction_pointer);
	if (size >= END_OF(stack_pointer))
		print_hex(view, ", stack_pointer=", info.stack_pointer);
	if (size >= END_OF(exit.rval) && info.op == PTRACE_SYSCALL_INFO_EXIT)
		print_exit(view, &info, size);
	else if (size >= END_OF(entry.nr) &&
		 (info.op == PTRACE_SYSCALL_INFO_ENTRY || info.op == PTRACE_SYSCALL_INFO_SECCOMP))
		print_entry(view, &info, size);
	put(view, "}");
}

PLAN(plan_syscall_info)
{
	plan_elements(plan, operand_argument(plan, 2), 1, sizeof(struct ptrace_syscall_info));
}

static TEXT_TYPE(as_request, show_request);
static TEXT_TYPE(as_user_offset, show_user_offset);
static POINTER_TYPE(as_registers, show_registers, plan_registers);
static POINTER_TYPE(as_register_vector, show_register_vector, plan_register_vector);
static POINTER_TYPE(as_siginfos, show_siginfos, plan_siginfos);
static POINTER_TYPE(as_filter, show_filter, plan_filter);
static POINTER_TYPE(as_metadata, show_metadata, plan_metadata);
static POINTER_TYPE(as_syscall_info, show_syscall_info, plan_syscall_info);

#define RECORD struct ptrace_peeksiginfo_args
static STRUCT(a_peek, UNSIGNED(off), ANY_OF(flags, peek_flags), UNSIGNED(nr));
#undef RECORD

#define REQUEST(request, ...) CASE(request, PID(pid) __VA_OPT__(, ) __VA_ARGS__)
#define RESUME(request) REQUEST(request, PTR(addr), SIGNAL(data))
#define NOT_ON(abis, request, ...) \
	{ \
		.command = (request), .absent = (abis), .args = ITEMS(INT(pid), __VA_ARGS__) \
	}
#define ARM64 (1 << ABI_AARCH64)
#define OPTIONS(request) REQUEST(request, PTR(addr), LONG_FLAGS(data, options))
#define REGISTERS(request, set, flow_) \
	NOT_ON(ARM64, request, ARG(data, as_registers, FROM(3), .length = (set), .flow = (flow_)))
#define VECTOR(request, flow_) \
	REQUEST(request, CHOICE(addr, register_sets), \
		ARG(data, as_register_vector, .flow = (flow_)))
#define OUTPUT(type) ARG(data, type, .flow = FLOW_OUT)

static const struct variant cases[] = {
	CASE(PTRACE_TRACEME),
	REQUEST(PTRACE_ATTACH),
	REQUEST(PTRACE_INTERRUPT),
	REQUEST(PTRACE_LISTEN),
	REQUEST(PTRACE_KILL),
	RESUME(PTRACE_CONT),
	RESUME(PTRACE_SYSCALL),
	RESUME(PTRACE_SINGLESTEP),
	NOT_ON(ARM64 | 1 << ABI_ARM, PTRACE_SINGLEBLOCK, PTR(addr), SIGNAL(data)),
	RESUME(PTRACE_SYSEMU),
	RESUME(PTRACE_SYSEMU_SINGLESTEP),
	RESUME(PTRACE_DETACH),
	OPTIONS(PTRACE_SEIZE),
	OPTIONS(PTRACE_SETOPTIONS),
	NOT_ON(ARM64, PTRACE_OLDSETOPTIONS, PTR(addr), LONG_FLAGS(data, options)),
	REQUEST(PTRACE_PEEKTEXT, PTR(addr), OUT(data, an_address)),
	REQUEST(PTRACE_PEEKDATA, PTR(addr), OUT(data, an_address)),
	REQUEST(PTRACE_PEEKUSER, ARG(addr, as_user_offset), OUT(data, an_address)),
	REQUEST(PTRACE_POKEUSER, ARG(addr, as_user_offset), PTR(data)),
	REGISTERS(PTRACE_GETREGS, NT_PRSTATUS, FLOW_OUT),
	REGISTERS(PTRACE_SETREGS, NT_PRSTATUS, FLOW_IN),
	REGISTERS(PTRACE_GETFPREGS, NT_FPREGSET, FLOW_OUT),
	REGISTERS(PTRACE_SETFPREGS, NT_FPREGSET, FLOW_IN),
	VECTOR(PTRACE_GETREGSET, FLOW_BOTH),
	VECTOR(PTRACE_SETREGSET, FLOW_REWRITTEN),
	REQUEST(PTRACE_GETEVENTMSG, PTR(addr), OUT(data, a_ulong)),
	REQUEST(PTRACE_GETSIGINFO, PTR(addr), OUT(data, a_siginfo)),
	REQUEST(PTRACE_SETSIGINFO, PTR(addr), IN(data, a_siginfo)),
	REQUEST(PTRACE_PEEKSIGINFO, IN(addr, a_peek), OUTPUT(as_siginfos)),
	REQUEST(PTRACE_GETSIGMASK, ULONG(addr), SIGNAL_SET(data, 2, .flow = FLOW_OUT)),
	REQUEST(PTRACE_SETSIGMASK, ULONG(addr), SIGNAL_SET(data, 2)),
	REQUEST(PTRACE_SECCOMP_GET_FILTER, ULONG(addr), OUTPUT(as_filter)),
	REQUEST(PTRACE_SECCOMP_GET_METADATA, ULONG(addr),
		ARG(data, as_metadata, .flow = FLOW_BOTH)),
	REQUEST(PTRACE_GET_SYSCALL_INFO, ULONG(addr), OUTPUT(as_syscall_info)),
};

static const struct row rows[] = {
	CALL(ptrace, 0, RET_INT, ARG(request, as_request),
	     BY_COMMAND(0, UINT32_MAX, cases, PID(pid), PTR(addr), PTR(data))),
};

FAMILY(ptrace_family, rows);
