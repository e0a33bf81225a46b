/* Signals: handlers, masks, sending and waiting. */
#include <signal.h>
#include <sys/signalfd.h>

#include "syscalls/families.h"
#include "syscalls/newest.h"

/* The C library hides these of the kernel's. */
#define SA_RESTORER 0x04000000
#define SS_AUTODISARM (1U << 31)
#define SIGNAL_COUNT (SIGNAL_SET_SIZE * 8)
/* The calls without "rt_" know only the first 32 signals. */
#define OLD_SET_SIZE 4

struct action {
	unsigned long sa_function, sa_flags, sa_restorer;
	uint32_t sa_mask[2];
};
struct old_action {
	uint32_t sa_function, sa_mask, sa_flags, sa_restorer;
};
struct mask_and_size {
	void *sigmask;
	unsigned long sigsetsize;
};

static CONSTANTS(action_flags, "SA_", SA_RESTORER, SA_ONSTACK, SA_RESTART, SA_INTERRUPT, SA_NODEFER,
		 SA_RESETHAND, SA_SIGINFO, SA_NOCLDSTOP, SA_NOCLDWAIT);
static CONSTANTS(mask_operations, "SIG_", SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK);
static CONSTANTS(stack_flags, "SS_", SS_ONSTACK, SS_DISABLE, SS_AUTODISARM);
static CONSTANTS(signalfd_flags, "SFD_", SFD_CLOEXEC, SFD_NONBLOCK);

static void print_first_signals(struct view *view, uint64_t set, unsigned count)
{
	const char *separator = "";

	/* A set that is mostly full is shown by what it lacks. */
	if ((unsigned)__builtin_popcountll(set) >= count * 2 / 3) {
		put(view, "~");
		set = ~set & UINT64_MAX >> (SIGNAL_COUNT - count);
	}
	put(view, "[");
	for (; set; set &= set - 1) {
		int signal = __builtin_ctzll(set) + 1;

		put(view, separator);
		size_t start = view->out->len;

		put(view, signal_name(signal) + strlen("SIG"));
		constant_restyle(view->out, start, view->style->constants, signal,
				 constant_put_decimal);
		separator = " ";
	}
	put(view, "]");
}

void print_signal_set(struct view *view, uint64_t set)
{
	print_first_signals(view, set, SIGNAL_COUNT);
}

/* A set in a register or a member. */
SHOW(show_mask)
{
	print_first_signals(view, value, 8 * view_width(view, item));
}

static void print_set_at(struct view *view, uint64_t address, uint64_t size, uint64_t least)
{
	uint64_t set = 0;

	if (size < least || size > SIGNAL_SET_SIZE)
		print_address(view, address);
	else if (view_read(view, address, &set, size))
		print_first_signals(view, set,
				    size > OLD_SET_SIZE ? SIGNAL_COUNT : 8 * OLD_SET_SIZE);
}

SHOW(show_signal_set)
{
	print_set_at(view, value, view_length(view, item), view_word(view));
}

/* rt_sigpending() alone gives as few bytes as it is asked for. */
SHOW(show_pending_set)
{
	print_set_at(view, value, view_length(view, item), 1);
}

SHOW(show_old_set)
{
	print_set_at(view, value, OLD_SET_SIZE, OLD_SET_SIZE);
}

PLAN(plan_signal_set)
{
	plan_elements(plan, operand_length(plan, item), 1, SIGNAL_SET_SIZE);
}

PLAN(plan_old_set)
{
	plan_bytes(plan, OLD_SET_SIZE);
}

static void print_set_bytes(struct view *view, const void *bytes)
{
	uint64_t set;

	memcpy(&set, bytes, sizeof(set));
	print_signal_set(view, set);
}

OBJECT(a_signal_set, SIGNAL_SET_SIZE, print_set_bytes);
POINTER_TYPE(as_signal_set, show_signal_set, plan_signal_set);
static POINTER_TYPE(as_pending_set, show_pending_set, plan_signal_set);
static POINTER_TYPE(as_old_set, show_old_set, plan_old_set);
static TEXT_TYPE(as_mask, show_mask);

#define RECORD struct mask_and_size
static STRUCT(a_mask_and_size, MEMBER(sigmask, as_signal_set, LENGTH_IN(sigsetsize)),
	      UNSIGNED(sigsetsize));
#undef RECORD

SHOW(show_mask_and_size)
{
	print_pointer(view, &a_mask_and_size, value);
}

PLAN(plan_mask_and_size)
{
	plan->base.unrolled = 1;
	plan_object(plan, &a_mask_and_size);
}

POINTER_TYPE(as_mask_and_size, show_mask_and_size, plan_mask_and_size);

static const char *handler_name(uint64_t handler)
{
	if (handler == UINT64_MAX)
		return "SIG_ERR";
	return handler == 0 ? "SIG_DFL" : handler == 1 ? "SIG_IGN" : NULL;
}

SHOW(show_handler)
{
	size_t start = view->out->len;

	if (!handler_name(value)) {
		text_hex(view->out, value);
		return;
	}
	put(view, handler_name(value));
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

SHOW(show_old_handler)
{
	text_hex(view->out, value);
	if (handler_name(value))
		text_printf(view->out, " (%s)", handler_name(value));
}

/* A result such as 0x6 (mask [INT QUIT]). The item's name is the words in front. */
SHOW(show_noted_mask)
{
	text_hex(view->out, value);
	text_printf(view->out, " (%s ", item->name);
	show_mask(view, item, value);
	put(view, ")");
}

SHOW(show_signal_result)
{
	text_uint(view->out, value);
	if (value <= SIGNAL_COUNT && signal_name((int)value))
		text_printf(view->out, " (%s)", signal_name((int)value));
}

/* Where the two halves of the saved mask lie above the stack pointer, as a handler returns. */
static const struct frame_layout {
	uint16_t low, high;
} frames[ABI_COUNT][2] = {
	[ABI_X86_64] = {{296, 300}},
	[ABI_I386] = {{248, 252}, {80, 712}},
	[ABI_AARCH64] = {{168, 172}},
	[ABI_ARM] = {{232, 236}, {104, 108}},
};

SHOW(show_frame)
{
	struct frame_layout frame = frames[view->call->abi][view_dialect(view).oldest];
	uint64_t stack = view->call->new_stack;
	uint32_t low, high;

	if (!stack || !view_peek(view, MEMORY_BEFORE, stack + frame.low, &low, sizeof(low)) ||
	    !view_peek(view, MEMORY_BEFORE, stack + frame.high, &high, sizeof(high)))
		return;
	put(view, "{mask=");
	print_signal_set(view, (uint64_t)high << 32 | low);
	put(view, "}");
}

PLAN(plan_frame)
{
	struct frame_layout frame = frames[plan->abi][plan->dialect.oldest];

	if (!frame.low)
		return;
	plan->base.address = (struct operand){.base = OPERAND_STACK, .offset = frame.low};
	plan_bytes(plan, sizeof(uint32_t));
	plan->base.address.offset = frame.high;
	plan_bytes(plan, sizeof(uint32_t));
}

static TEXT_TYPE(as_handler, show_handler);
static TEXT_TYPE(as_old_handler, show_old_handler);
static TEXT_TYPE(as_noted_mask, show_noted_mask);
TEXT_TYPE(as_signal_result, show_signal_result);
static POINTER_TYPE(as_frame, show_frame, plan_frame);

#define ACTION(has_restorer) \
	MEMBER_AT("sa_handler", sa_function, as_handler), MEMBER(sa_mask, as_mask), \
		ANY_OF(sa_flags, action_flags), \
		MEMBER(sa_restorer, as_address, .shown = (has_restorer))

static bool has_restorer(const void *action)
{
	return ((const struct action *)action)->sa_flags & SA_RESTORER;
}

static bool has_old_restorer(const void *action)
{
	return ((const struct old_action *)action)->sa_flags & SA_RESTORER;
}

#define RECORD struct action
static STRUCT(an_action, ACTION(has_restorer));
#undef RECORD
#define RECORD struct old_action
static STRUCT(an_old_action, ACTION(has_old_restorer));
#undef RECORD
#define RECORD stack_t
static STRUCT(a_stack, MEMBER(ss_sp, as_address), ANY_OF(ss_flags, stack_flags), UNSIGNED(ss_size));
#undef RECORD

#define RET_MASK(words) (&(const struct item){.name = (words), .type = &as_noted_mask})

static CONSTANTS(recipients, "PIDFD_SIGNAL_", PIDFD_SIGNAL_THREAD, PIDFD_SIGNAL_THREAD_GROUP,
		 PIDFD_SIGNAL_PROCESS_GROUP);

static const struct row rows[] = {
	CALL(rt_sigaction, SIGNALS, RET_INT, SIGNAL(signum), IN(act, an_action),
	     OUT(oldact, an_action), ULONG(sigsetsize)),
	CALL(rt_sigprocmask, SIGNALS, RET_INT, CHOICE(how, mask_operations), SIGNAL_SET(set, 3),
	     SIGNAL_SET(oldset, 3, .flow = FLOW_OUT), ULONG(sigsetsize)),
	CALL(rt_sigreturn, SIGNALS, RET_INT,
	     ARG(frame, as_frame, .flow = FLOW_REWRITTEN, .implicit = true)),
	CALL(rt_sigpending, SIGNALS, RET_INT,
	     ARG(set, as_pending_set, .length = 1, .flow = FLOW_OUT), ULONG(sigsetsize)),
	CALL(rt_sigsuspend, SIGNALS, RET_INT, SIGNAL_SET(mask, 1), ULONG(sigsetsize)),
	CALL(rt_sigtimedwait, SIGNALS, RET(as_signal_result), SIGNAL_SET(set, 3),
	     OUT(info, a_siginfo), IN(timeout, a_timespec), ULONG(sigsetsize)),
	CALL(rt_sigqueueinfo, SIGNALS | PROCESS, RET_INT, PID(tgid), SIGNAL(sig),
	     ARG(info, as_given_siginfo)),
	CALL(rt_tgsigqueueinfo, SIGNALS | PROCESS, RET_INT, PID(tgid), PID(tid), SIGNAL(sig),
	     ARG(info, as_given_siginfo)),
	CALL(sigaltstack, SIGNALS, RET_INT, IN(ss, a_stack), OUT(old_ss, a_stack)),
	CALL(kill, SIGNALS | PROCESS, RET_INT, PID_OR_GROUP(pid), SIGNAL(sig)),
	CALL(tkill, SIGNALS | PROCESS, RET_INT, PID(tid), SIGNAL(sig)),
	CALL(tgkill, SIGNALS | PROCESS, RET_INT, PID(tgid), PID(tid), SIGNAL(sig)),
	CALL(pidfd_send_signal, DESC | SIGNALS | PROCESS, RET_INT, FD(pidfd), SIGNAL(sig),
	     ARG(info, as_given_siginfo), FLAGS(flags, recipients)),
	CALL(pause, SIGNALS, RET_INT),
	CALL(signalfd, DESC | SIGNALS, RET_FD, FD(fd), SIGNAL_SET(mask, 2), ULONG(sizemask)),
	CALL(signalfd4, DESC | SIGNALS, RET_FD, FD(fd), SIGNAL_SET(mask, 2), ULONG(sizemask),
	     FLAGS(flags, signalfd_flags)),
	CALL(restart_syscall, 0, RET_INT),
	CALL(signal, SIGNALS, RET(as_old_handler), SIGNAL(signum), ARG(handler, as_handler)),
	CALL(sigaction, SIGNALS, RET_INT, SIGNAL(signum), IN(act, an_old_action),
	     OUT(oldact, an_old_action)),
	CALL(sigprocmask, SIGNALS, RET_INT, CHOICE(how, mask_operations), ARG(set, as_old_set),
	     ARG(oldset, as_old_set, .flow = FLOW_OUT)),
	CALL(sigpending, SIGNALS, RET_INT, ARG(set, as_old_set, .flow = FLOW_OUT)),
	CALL(sigsuspend, SIGNALS, RET_INT, ARG(mask, as_mask, FROM(2))),
	CALL(sgetmask, SIGNALS, RET_MASK("mask")),
	CALL(ssetmask, SIGNALS, RET_MASK("old mask"), ARG(newmask, as_mask)),
	LIKE_BUT(sigreturn, rt_sigreturn, OLDEST),
	LIKE_BUT(rt_sigtimedwait_time64, rt_sigtimedwait, WIDE_TIME),
};

FAMILY(signal_family, rows);
