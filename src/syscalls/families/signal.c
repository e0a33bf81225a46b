/* Signals: handlers, masks, sending and waiting. */
#include <signal.h>
#include <sys/signalfd.h>

#include "syscalls/families.h"

/* The C library hides these of the kernel's. */
#define SA_RESTORER 0x04000000
#define SS_AUTODISARM (1U << 31)
#define SIGNAL_COUNT (SIGNAL_SET_SIZE * 8)

struct kernel_sigaction {
	uint64_t handler;
	uint64_t flags;
	uint64_t restorer;
	uint64_t mask;
};

static CONSTANTS(action_flags, "SA_", SA_RESTORER, SA_ONSTACK, SA_RESTART, SA_INTERRUPT, SA_NODEFER,
		 SA_RESETHAND, SA_SIGINFO, SA_NOCLDSTOP, SA_NOCLDWAIT);
static CONSTANTS(mask_operations, "SIG_", SIG_BLOCK, SIG_UNBLOCK, SIG_SETMASK);
static CONSTANTS(stack_flags, "SS_", SS_ONSTACK, SS_DISABLE, SS_AUTODISARM);
static CONSTANTS(signalfd_flags, "SFD_", SFD_CLOEXEC, SFD_NONBLOCK);
static CONSTANTS(notifications, "SIGEV_", SIGEV_SIGNAL, SIGEV_NONE, SIGEV_THREAD, SIGEV_THREAD_ID);

void print_signal_set(struct view *view, uint64_t set)
{
	const char *separator = "";

	/* A set that is mostly full is shown by what it lacks. */
	if (__builtin_popcountll(set) >= SIGNAL_COUNT * 2 / 3) {
		put(view, "~");
		set = ~set;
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

static void print_set_bytes(struct view *view, const void *bytes)
{
	uint64_t set;

	memcpy(&set, bytes, sizeof(set));
	print_signal_set(view, set);
}

OBJECT(a_signal_set, SIGNAL_SET_SIZE, print_set_bytes);

SHOW(show_signal_set)
{
	if (view->args[item->length] == SIGNAL_SET_SIZE)
		print_pointer(view, &a_signal_set, value);
	else
		print_address(view, value);
}

PLAN(plan_signal_set)
{
	plan_bytes(plan, SIGNAL_SET_SIZE);
}

POINTER_TYPE(as_signal_set, show_signal_set, plan_signal_set);

SHOW(show_handler)
{
	size_t start = view->out->len;

	if (value > 1 && value != UINT64_MAX) {
		text_hex(view->out, value);
		return;
	}
	put(view, !value ? "SIG_DFL" : value == 1 ? "SIG_IGN" : "SIG_ERR");
	constant_restyle(view->out, start, view->style->constants, (int64_t)value, text_hex);
}

static void print_action(struct view *view, const void *bytes)
{
	struct kernel_sigaction action;

	memcpy(&action, bytes, sizeof(action));
	put(view, "{sa_handler=");
	show_handler(view, NULL, action.handler);
	put(view, ", sa_mask=");
	print_signal_set(view, action.mask);
	put(view, ", sa_flags=");
	print_flags(view, &action_flags, action.flags);
	if (action.flags & SA_RESTORER) {
		put(view, ", sa_restorer=");
		print_address(view, action.restorer);
	}
	put(view, "}");
}

static void print_sender(struct view *view, const siginfo_t *info)
{
	print_int(view, ", si_pid=", info->si_pid);
	print_int(view, ", si_uid=", info->si_uid == (uid_t)-1 ? -1 : (int64_t)info->si_uid);
}

static void print_sent_value(struct view *view, const siginfo_t *info)
{
	print_int(view, ", si_int=", info->si_int);
	put(view, ", si_ptr=");
	print_address(view, (uintptr_t)info->si_ptr);
}

static void print_child(struct view *view, const siginfo_t *info)
{
	print_sender(view, info);
	put(view, ", si_status=");
	if (info->si_code == CLD_EXITED)
		text_int(view->out, info->si_status);
	else
		print_signal(view, info->si_status);
	put(view, ", si_utime=");
	print_ticks(view, (uint64_t)info->si_utime);
	put(view, ", si_stime=");
	print_ticks(view, (uint64_t)info->si_stime);
}

static void print_cause(struct view *view, const siginfo_t *info)
{
	int signal = info->si_signo;

	if (info->si_code == SI_TIMER) {
		print_hex(view, ", si_timerid=", (unsigned)info->si_timerid);
		print_int(view, ", si_overrun=", info->si_overrun);
		print_sent_value(view, info);
	} else if (info->si_code <= 0) {
		print_sender(view, info);
		if (info->si_code != SI_USER && info->si_code != SI_TKILL && info->si_ptr)
			print_sent_value(view, info);
	} else if (signal == SIGCHLD) {
		print_child(view, info);
	} else if (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
		   signal == SIGTRAP) {
		put(view, ", si_addr=");
		print_address(view, (uintptr_t)info->si_addr);
	} else if (signal == SIGIO && info->si_code != SI_KERNEL) {
		print_int(view, ", si_band=", info->si_band);
		print_int(view, ", si_fd=", info->si_fd);
	}
}

/* The members that follow these are reserved. */
#define SIGINFO_USED_SIZE 48

static void print_siginfo(struct view *view, const void *bytes)
{
	siginfo_t info = {0};

	memcpy(&info, bytes, SIGINFO_USED_SIZE);
	if (!info.si_signo) {
		put(view, "{}");
		return;
	}
	put(view, "{si_signo=");
	print_signal(view, info.si_signo);
	put(view, ", si_code=");
	const char *code = signal_code_name(info.si_signo, info.si_code);
	size_t start = view->out->len;

	if (code) {
		put(view, code);
		constant_restyle(view->out, start, view->style->constants, (uint32_t)info.si_code,
				 text_hex);
	} else {
		text_hex(view->out, (uint32_t)info.si_code);
	}
	if (info.si_errno && errno_name(info.si_errno)) {
		put(view, ", si_errno=");
		put(view, errno_name(info.si_errno));
	} else if (info.si_errno) {
		print_uint(view, ", si_errno=", (unsigned)info.si_errno);
	}
	print_cause(view, &info);
	put(view, "}");
}

static void print_sigevent(struct view *view, const void *bytes)
{
	struct sigevent event;

	memcpy(&event, bytes, sizeof(event));
	put(view, "{");
	if (event.sigev_value.sival_ptr) {
		print_int(view, "sigev_value={sival_int=", event.sigev_value.sival_int);
		print_hex(view, ", sival_ptr=", (uintptr_t)event.sigev_value.sival_ptr);
		put(view, "}, ");
	}
	put(view, "sigev_signo=");
	if (event.sigev_notify == SIGEV_NONE)
		text_uint(view->out, (unsigned)event.sigev_signo);
	else
		print_signal(view, event.sigev_signo);
	put(view, ", sigev_notify=");
	print_choice(view, &notifications, (unsigned)event.sigev_notify);
	if (event.sigev_notify == SIGEV_THREAD_ID)
		print_int(view, ", sigev_notify_thread_id=", event._sigev_un._tid);
	put(view, "}");
}

SHOW(show_signal_result)
{
	text_uint(view->out, value);
	if (value <= SIGNAL_COUNT && signal_name((int)value)) {
		put(view, " (");
		put(view, signal_name((int)value));
		put(view, ")");
	}
}

OBJECT(a_siginfo, SIGINFO_USED_SIZE, print_siginfo);
OBJECT(a_sigevent, sizeof(struct sigevent), print_sigevent);
static OBJECT(an_action, sizeof(struct kernel_sigaction), print_action);
static TEXT_TYPE(as_handler, show_handler);
TEXT_TYPE(as_signal_result, show_signal_result);

#define RECORD stack_t
static STRUCT(a_stack, MEMBER(ss_sp, as_address), ANY_OF(ss_flags, stack_flags), UNSIGNED(ss_size));
#undef RECORD

static const struct row rows[] = {
	CALL(rt_sigaction, SIGNALS, RET_INT, SIGNAL(signum), IN(act, an_action),
	     OUT(oldact, an_action), ULONG(sigsetsize)),
	CALL(rt_sigprocmask, SIGNALS, RET_INT, CHOICE(how, mask_operations), SIGNAL_SET(set, 3),
	     SIGNAL_SET(oldset, 3, .flow = FLOW_OUT), ULONG(sigsetsize)),
	CALL(rt_sigreturn, SIGNALS, RET_INT),
	CALL(rt_sigpending, SIGNALS, RET_INT, SIGNAL_SET(set, 1, .flow = FLOW_OUT),
	     ULONG(sigsetsize)),
	CALL(rt_sigsuspend, SIGNALS, RET_INT, SIGNAL_SET(mask, 1), ULONG(sigsetsize)),
	CALL(rt_sigtimedwait, SIGNALS, RET(as_signal_result), SIGNAL_SET(set, 3),
	     OUT(info, a_siginfo), IN(timeout, a_timespec), ULONG(sigsetsize)),
	CALL(rt_sigqueueinfo, SIGNALS | PROCESS, RET_INT, INT(tgid), SIGNAL(sig),
	     IN(info, a_siginfo)),
	CALL(rt_tgsigqueueinfo, SIGNALS | PROCESS, RET_INT, INT(tgid), INT(tid), SIGNAL(sig),
	     IN(info, a_siginfo)),
	CALL(sigaltstack, SIGNALS, RET_INT, IN(ss, a_stack), OUT(old_ss, a_stack)),
	CALL(kill, SIGNALS | PROCESS, RET_INT, INT(pid), SIGNAL(sig)),
	CALL(tkill, SIGNALS | PROCESS, RET_INT, INT(tid), SIGNAL(sig)),
	CALL(tgkill, SIGNALS | PROCESS, RET_INT, INT(tgid), INT(tid), SIGNAL(sig)),
	CALL(pidfd_send_signal, DESC | SIGNALS | PROCESS, RET_INT, FD(pidfd), SIGNAL(sig),
	     IN(info, a_siginfo), XINT(flags)),
	CALL(pause, SIGNALS, RET_INT),
	CALL(signalfd, DESC | SIGNALS, RET_FD, FD(fd), SIGNAL_SET(mask, 2), ULONG(sizemask)),
	CALL(signalfd4, DESC | SIGNALS, RET_FD, FD(fd), SIGNAL_SET(mask, 2), ULONG(sizemask),
	     FLAGS(flags, signalfd_flags)),
	CALL(restart_syscall, 0, RET_INT),
	CALL(signal, SIGNALS, RET_HEX, SIGNAL(signum), ARG(handler, as_handler)),
	CALL(sigaction, SIGNALS, RET_INT, SIGNAL(signum), PTR(act), PTR(oldact)),
	CALL(sigprocmask, SIGNALS, RET_INT, CHOICE(how, mask_operations), PTR(set), PTR(oldset)),
	CALL(sigpending, SIGNALS, RET_INT, PTR(set)),
	CALL(sigsuspend, SIGNALS, RET_INT, HEX(mask, FROM(2))),
	CALL(sgetmask, SIGNALS, RET_HEX),
	CALL(ssetmask, SIGNALS, RET_HEX, HEX(newmask)),
	LIKE(sigreturn, rt_sigreturn),
	LIKE_BUT(rt_sigtimedwait_time64, rt_sigtimedwait, WIDE_TIME),
};

FAMILY(signal_family, rows);
