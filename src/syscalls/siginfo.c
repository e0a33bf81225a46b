/* The two structs that describe a signal: why it came, and how it is to be sent. */
#include <signal.h>
#include <sys/wait.h>

#include "syscalls/call_numbers.h"
#include "syscalls/families.h"

/* The rest of a siginfo is reserved. */
#define SIGINFO_USED_SIZE 48

static CONSTANTS(notifications, "SIGEV_", SIGEV_SIGNAL, SIGEV_NONE, SIGEV_THREAD, SIGEV_THREAD_ID);

/* Walks a union's members, each of which is aligned to its size in every ABI. */
struct walk {
	struct view *view;
	const uint8_t *bytes;
	size_t offset;
};

static uint64_t take(struct walk *walk, size_t size)
{
	uint64_t value = 0;

	walk->offset += -walk->offset % size;
	memcpy(&value, walk->bytes + walk->offset, size);
	walk->offset += size;
	return value;
}

static uint64_t take_word(struct walk *walk)
{
	return take(walk, view_word(walk->view));
}

/* Prints the next member, which is a long or a pointer if size is 0. */
static void show_next(struct walk *walk, const char *label, const struct type *type, uint16_t size)
{
	put(walk->view, label);
	type->print(walk->view, &(struct item){.size = size},
		    size ? take(walk, size) : take_word(walk));
}

static bool has_more(struct walk walk, size_t size)
{
	return take(&walk, size);
}

static void print_sender(struct walk *walk)
{
	show_next(walk, ", si_pid=", &as_pid, sizeof(pid_t));
	show_next(walk, ", si_uid=", &as_uid, sizeof(uid_t));
}

static void print_sent_value(struct walk *walk)
{
	uint64_t value = take_word(walk);

	print_int(walk->view, ", si_int=", (int32_t)value);
	put(walk->view, ", si_ptr=");
	print_address(walk->view, value);
}

static void print_readiness(struct walk *walk)
{
	show_next(walk, ", si_band=", &as_signed, 0);
	show_next(walk, ", si_fd=", walk->view->call->syscall ? &as_fd : &as_signed, sizeof(int));
}

static void print_child(struct walk *walk, int code)
{
	const struct call *call = walk->view->call;
	bool is_reaped = code <= CLD_DUMPED && call->syscall &&
			 syscall_is_among(call->syscall, "waitid") &&
			 !(walk->view->args[3] & WNOWAIT);

	/* The id of a child that has been reaped is nobody's. */
	show_next(walk, ", si_pid=", is_reaped ? &as_signed : &as_pid, sizeof(pid_t));
	show_next(walk, ", si_uid=", &as_uid, sizeof(uid_t));
	show_next(walk, ", si_status=", code == CLD_EXITED ? &as_signed : &as_signal, sizeof(int));
	show_next(walk, ", si_utime=", &as_ticks, 0);
	show_next(walk, ", si_stime=", &as_ticks, 0);
}

static void print_fault(struct walk *walk, int signal, int code)
{
	show_next(walk, ", si_addr=", &as_address, 0);
	if (signal == SIGBUS && (code == BUS_MCEERR_AR || code == BUS_MCEERR_AO))
		show_next(walk, ", si_addr_lsb=", &as_hex, sizeof(short));
	if (signal != SIGSEGV)
		return;
	take_word(walk);
	if (code == SEGV_BNDERR) {
		show_next(walk, ", si_lower=", &as_address, 0);
		show_next(walk, ", si_upper=", &as_address, 0);
	} else if (code == SEGV_PKUERR) {
		show_next(walk, ", si_pkey=", &as_unsigned, sizeof(uint32_t));
	}
}

static void print_refused_call(struct walk *walk)
{
	show_next(walk, ", si_call_addr=", &as_address, 0);
	uint32_t number = (uint32_t)take(walk, sizeof(number));
	uint32_t machine = (uint32_t)take(walk, sizeof(machine));

	put(walk->view, ", si_syscall=");
	print_call_number(walk->view, number, machine);
	put(walk->view, ", si_arch=");
	print_choice(walk->view, &audit_machines, machine);
}

static void print_sent_by_process(struct walk *walk, int code)
{
	if (code == SI_TIMER) {
		show_next(walk, ", si_timerid=", &as_hex, sizeof(int));
		show_next(walk, ", si_overrun=", &as_signed, sizeof(int));
		print_sent_value(walk);
	} else if (code == SI_SIGIO) {
		print_readiness(walk);
	} else {
		print_sender(walk);
		if (code != SI_USER && code != SI_TKILL && has_more(*walk, view_word(walk->view)))
			print_sent_value(walk);
	}
}

static void print_sent_by_kernel(struct walk *walk, int signal, int code)
{
	switch (signal) {
	case SIGCHLD:
		print_child(walk, code);
		break;
	case SIGILL:
	case SIGTRAP:
	case SIGBUS:
	case SIGFPE:
	case SIGSEGV:
		print_fault(walk, signal, code);
		break;
	case SIGIO:
		if (code <= POLL_HUP)
			print_readiness(walk);
		break;
	case SIGSYS:
		print_refused_call(walk);
		break;
	default:
		if (memcmp(walk->bytes + walk->offset, &(uint64_t){0},
			   sizeof(pid_t) + sizeof(uid_t)) != 0)
			print_sender(walk);
		else
			walk->offset += sizeof(pid_t) + sizeof(uid_t);
		if (has_more(*walk, view_word(walk->view)))
			print_sent_value(walk);
	}
}

static void print_code(struct view *view, int signal, int code)
{
	const char *name = signal_code_name(signal, code);
	size_t start = view->out->len;

	if (!name) {
		text_hex(view->out, (uint32_t)code);
		return;
	}
	put(view, name);
	constant_restyle(view->out, start, view->style->constants, (uint32_t)code, text_hex);
}

static void print_siginfo(struct view *view, const void *bytes)
{
	struct walk walk = {view, bytes, 0};
	int signal = (int)take(&walk, sizeof(int));
	uint32_t error = (uint32_t)take(&walk, sizeof(int));
	int code = (int)take(&walk, sizeof(int));

	if (!signal) {
		put(view, "{}");
		return;
	}
	put(view, "{si_signo=");
	print_signal(view, signal);
	put(view, ", si_code=");
	print_code(view, signal, code);
	if (error) {
		put(view, ", si_errno=");
		print_error_number(view, error, false);
	}
	walk.offset += -walk.offset % view_word(view);
	if (code <= 0)
		print_sent_by_process(&walk, code);
	else
		print_sent_by_kernel(&walk, signal, code);
	put(view, "}");
}

static void print_sigevent(struct view *view, const void *bytes)
{
	struct walk walk = {view, bytes, 0};
	uint64_t value = take_word(&walk);
	uint32_t signal = (uint32_t)take(&walk, sizeof(int));
	uint32_t kind = (uint32_t)take(&walk, sizeof(int));

	put(view, "{");
	if (value) {
		print_int(view, "sigev_value={sival_int=", (int32_t)value);
		print_hex(view, ", sival_ptr=", value);
		put(view, "}, ");
	}
	put(view, "sigev_signo=");
	if (kind == SIGEV_SIGNAL || kind == SIGEV_THREAD || kind == SIGEV_THREAD_ID)
		print_signal(view, (int)signal);
	else
		text_uint(view->out, signal);
	put(view, ", sigev_notify=");
	print_choice(view, &notifications, kind);
	if (kind == SIGEV_THREAD_ID) {
		show_next(&walk, ", sigev_notify_thread_id=", &as_signed, sizeof(pid_t));
	} else if (kind == SIGEV_THREAD) {
		show_next(&walk, ", sigev_notify_function=", &as_address, 0);
		show_next(&walk, ", sigev_notify_attributes=", &as_address, 0);
	}
	put(view, "}");
}

OBJECT(a_siginfo, SIGINFO_USED_SIZE, print_siginfo);
/* The rest of it is padding. */
OBJECT(a_sigevent, offsetof(struct sigevent, sigev_notify_attributes) + sizeof(void *),
       print_sigevent);

/* A program must offer the whole struct, though only its start is in use. */
SHOW(show_given_siginfo)
{
	bool spans_pages = value % SMALLEST_PAGE + sizeof(siginfo_t) > SMALLEST_PAGE;

	if (spans_pages && view->call->error &&
	    !view_struct(view, view->time, value, sizeof(siginfo_t)).data)
		print_address(view, value);
	else
		print_pointer(view, &a_siginfo, value);
}

PLAN(plan_given_siginfo)
{
	plan_bytes(plan, sizeof(siginfo_t));
}

POINTER_TYPE(as_given_siginfo, show_given_siginfo, plan_given_siginfo);
