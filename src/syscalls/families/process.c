/* Starting, ending and waiting for processes. */
#include <linux/kcmp.h>
#include <linux/pidfd.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <sys/wait.h>

#include "model/descriptors.h"
#include "syscalls/families.h"
#include "syscalls/newest.h"

static CONSTANTS(clone_flags, "CLONE_", CLONE_VM, CLONE_FS, CLONE_FILES, CLONE_SIGHAND, CLONE_PIDFD,
		 CLONE_PTRACE, CLONE_VFORK, CLONE_PARENT, CLONE_THREAD, CLONE_NEWNS, CLONE_SYSVSEM,
		 CLONE_SETTLS, CLONE_PARENT_SETTID, CLONE_CHILD_CLEARTID, CLONE_UNTRACED,
		 CLONE_CHILD_SETTID, CLONE_NEWCGROUP, CLONE_NEWUTS, CLONE_NEWIPC, CLONE_NEWUSER,
		 CLONE_NEWPID, CLONE_NEWNET, CLONE_IO, CLONE_NEWTIME, CLONE_CLEAR_SIGHAND,
		 CLONE_INTO_CGROUP, CLONE_AUTOREAP, CLONE_NNP, CLONE_PIDFD_AUTOKILL,
		 CLONE_EMPTY_MNTNS);
/* How many of those, at the end, only clone3() has. */
#define NEWER_CLONE_FLAGS 7
/* How deep pid namespaces can be nested. */
#define SET_TID_MAX 32
static CONSTANTS(unshare_flags, "CLONE_", CLONE_NEWTIME, CLONE_VM, CLONE_FS, CLONE_FILES,
		 CLONE_SIGHAND, CLONE_THREAD, CLONE_NEWNS, CLONE_SYSVSEM, CLONE_NEWCGROUP,
		 CLONE_NEWUTS, CLONE_NEWIPC, CLONE_NEWUSER, CLONE_NEWPID, CLONE_NEWNET,
		 UNSHARE_EMPTY_MNTNS);
static CONSTANTS(namespace_flags, "CLONE_NEW", CLONE_NEWTIME, CLONE_NEWNS, CLONE_NEWCGROUP,
		 CLONE_NEWUTS, CLONE_NEWIPC, CLONE_NEWUSER, CLONE_NEWPID, CLONE_NEWNET);
static CONSTANTS(wait_options, "W", WNOHANG, WEXITED, WSTOPPED, WCONTINUED, WNOWAIT, __WCLONE,
		 __WALL, __WNOTHREAD);
static CONSTANTS(id_types, "P_", P_ALL, P_PID, P_PGID, P_PIDFD);
static CONSTANTS(pidfd_flags, "PIDFD_", PIDFD_NONBLOCK, PIDFD_THREAD);
static CONSTANTS(comparisons, "KCMP_", KCMP_FILE, KCMP_VM, KCMP_FILES, KCMP_FS, KCMP_SIGHAND,
		 KCMP_IO, KCMP_SYSVSEM, KCMP_EPOLL_TFD);
static CONSTANTS(trace_events, "PTRACE_EVENT_", PTRACE_EVENT_FORK, PTRACE_EVENT_VFORK,
		 PTRACE_EVENT_CLONE, PTRACE_EVENT_EXEC, PTRACE_EVENT_VFORK_DONE, PTRACE_EVENT_EXIT,
		 PTRACE_EVENT_SECCOMP, PTRACE_EVENT_STOP);

SHOW(show_clone_flags)
{
	uint64_t flags = value & ~(uint64_t)CSIGNAL;
	struct constants older = clone_flags;

	older.count -= NEWER_CLONE_FLAGS;
	if (flags || !value)
		print_flags(view, &older, flags);
	if (value & CSIGNAL) {
		put(view, flags ? "|" : "");
		print_signal(view, (int)(value & CSIGNAL));
	}
}

static void print_address_member(struct view *view, const char *label, uint64_t address)
{
	put(view, label);
	print_address(view, address);
}

/* Members that the caller's version of the struct lacks read as zero. */
static bool peek_clone_args(struct view *view, uint64_t address, struct clone_args *args)
{
	size_t size = view->args[1] < sizeof(*args) ? view->args[1] : sizeof(*args);

	*args = (struct clone_args){0};
	return size >= CLONE_ARGS_SIZE_VER0 && view_peek(view, MEMORY_BEFORE, address, args, size);
}

SHOW(show_clone_args)
{
	struct clone_args args;

	if (!peek_clone_args(view, value, &args)) {
		print_address(view, value);
		return;
	}
	put(view, "{flags=");
	print_flags(view, &clone_flags, args.flags);
	if (args.flags & CLONE_PIDFD)
		print_address_member(view, ", pidfd=", args.pidfd);
	if (args.flags & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID))
		print_address_member(view, ", child_tid=", args.child_tid);
	if (args.flags & CLONE_PARENT_SETTID)
		print_address_member(view, ", parent_tid=", args.parent_tid);
	put(view, ", exit_signal=");
	if (args.exit_signal <= INT32_MAX)
		print_signal(view, (int)args.exit_signal);
	else
		text_uint(view->out, args.exit_signal);
	print_address_member(view, ", stack=", args.stack);
	print_hex(view, ", stack_size=", args.stack_size);
	if (args.flags & CLONE_SETTLS) {
		put(view, ", tls=");
		as_thread_storage.print(view, item, args.tls);
	}
	if (args.set_tid || args.set_tid_size) {
		put(view, ", set_tid=");
		if (args.set_tid_size && args.set_tid_size <= SET_TID_MAX)
			print_array(view, &an_int, args.set_tid, args.set_tid_size);
		else
			print_address(view, args.set_tid);
		print_uint(view, ", set_tid_size=", args.set_tid_size);
	}
	if (view->args[1] > CLONE_ARGS_SIZE_VER1 && (args.cgroup || args.flags & CLONE_INTO_CGROUP))
		print_uint(view, ", cgroup=", args.cgroup);
	print_unknown_tail(view, value, sizeof(args), view->args[1]);
	put(view, "}");
}

PLAN(plan_clone_args)
{
	plan->base.usual = sizeof(struct clone_args);
	uint32_t args = plan_elements(plan, operand_argument(plan, 1), 1, SIZED_MAX);

	plan->base = plan_follow(plan, args, offsetof(struct clone_args, tls));
	as_thread_storage.plan(plan, item);
	plan->base = plan_follow(plan, args, offsetof(struct clone_args, set_tid));
	plan_elements(plan,
		      operand_member(offsetof(struct clone_args, set_tid_size), sizeof(__u64)),
		      sizeof(pid_t), SET_TID_MAX);
}

/* The kernel stores the id that it returns, which the child may clear again before we look. */
SHOW(show_new_tid)
{
	int32_t stored;

	/* It ignores a place that it cannot write to. */
	if (!view_peek(view, MEMORY_AFTER, value, &stored, sizeof(stored))) {
		print_address(view, value);
		return;
	}
	put(view, "[");
	print_pid(view, (int32_t)view->call->ret);
	put(view, "]");
}

SHOW(show_clone_results)
{
	struct clone_args args;

	if (!peek_clone_args(view, value, &args) ||
	    !(args.flags & (CLONE_PIDFD | CLONE_PARENT_SETTID)))
		return;
	put(view, " => {");
	if (args.flags & CLONE_PIDFD) {
		put(view, "pidfd=");
		print_pointer(view, &an_fd, args.pidfd);
	}
	if (args.flags & CLONE_PARENT_SETTID) {
		put(view, args.flags & CLONE_PIDFD ? ", parent_tid=" : "parent_tid=");
		show_new_tid(view, item, args.parent_tid);
	}
	put(view, "}");
}

PLAN(plan_clone_results)
{
	struct fetch args = plan->base;

	args.unit = CLONE_ARGS_SIZE_VER0;
	args.limit = args.unrolled = 1;
	uint32_t node = plan_add(plan, args);

	plan->base = plan_follow(plan, node, offsetof(struct clone_args, pidfd));
	plan_object(plan, &an_fd);
	plan->base = plan_follow(plan, node, offsetof(struct clone_args, parent_tid));
	plan_bytes(plan, sizeof(int32_t));
}

SHOW(show_parent_tid)
{
	if (view->args[0] & CLONE_PIDFD)
		print_pointer(view, &an_fd, value);
	else
		show_new_tid(view, item, value);
}

PLAN(plan_parent_tid)
{
	struct operand flags = operand_argument(plan, 0);

	flags.mask = CLONE_PIDFD;
	uint32_t choice = plan_choice(plan, flags);

	plan_case(plan, choice, CLONE_PIDFD);
	plan_object(plan, &an_fd);
	plan_otherwise(plan, choice);
	plan_object(plan, &an_int);
}

SHOW(show_clone_storage)
{
	as_thread_storage.print(view, item, value);
}

PLAN(plan_clone_storage)
{
	if (abi_swaps_clone_arguments(plan->abi))
		plan->base.address = operand_argument(plan, CLONE_ARG_CHILD_TID);
	as_thread_storage.plan(plan, item);
}

PLAN(plan_int)
{
	plan_bytes(plan, sizeof(int32_t));
}

/* By name under every -X, as in strace. */
static void put_signal(struct view *view, int signal)
{
	if (signal_name(signal))
		put(view, signal_name(signal));
	else
		text_int(view->out, signal);
}

static void print_wait_status(struct view *view, int status)
{
	enum {
		SYSCALL_STOP = 0x80,
		EVENT_SHIFT = 16
	};

	if (WIFEXITED(status)) {
		print_int(view, "{WIFEXITED(s) && WEXITSTATUS(s) == ", WEXITSTATUS(status));
	} else if (WIFCONTINUED(status)) {
		put(view, "{WIFCONTINUED(s)");
	} else if (WIFSTOPPED(status)) {
		put(view, "{WIFSTOPPED(s) && WSTOPSIG(s) == ");
		put_signal(view, WSTOPSIG(status) & ~SYSCALL_STOP);
		put(view, WSTOPSIG(status) & SYSCALL_STOP ? " | 0x80" : "");
	} else {
		put(view, "{WIFSIGNALED(s) && WTERMSIG(s) == ");
		put_signal(view, WTERMSIG(status));
		put(view, WCOREDUMP(status) ? " && WCOREDUMP(s)" : "");
	}
	put(view, "}");
	if ((unsigned)status >> EVENT_SHIFT) {
		put(view, "|");
		print_choice(view, &trace_events, (unsigned)status >> EVENT_SHIFT);
		put(view, "<<16");
	}
}

/* A wait that returns 0 has found no child, and written nothing. */
SHOW(show_wait_status)
{
	int status;

	if (!view->call->ret) {
		print_address(view, value);
	} else if (view_read(view, value, &status, sizeof(status))) {
		put(view, "[");
		print_wait_status(view, status);
		put(view, "]");
	}
}

SHOW(show_child_usage)
{
	if (view->call->ret)
		print_pointer(view, &a_rusage, value);
	else
		print_address(view, value);
}

PLAN(plan_child_usage)
{
	plan_object(plan, &a_rusage);
}

/* A descriptor of the process in argument item->length. Only the caller's own can be described. */
SHOW(show_compared_fd)
{
	const struct task *task = view->call->task;
	int32_t owner = (int32_t)view->args[item->length];

	if (task && (owner == task->pid || owner == task->tid))
		print_fd(view, (int)value);
	else
		text_int(view->out, (int32_t)value);
}

/* Another process's descriptor, which refers to the same as the copy that the call returns. */
SHOW(show_copied_fd)
{
	text_int(view->out, (int32_t)value);
	if (view_succeeded(view) && view->style->descriptors)
		descriptors_print(view->out, view->call, (int)view->call->ret, MEMORY_AFTER,
				  view->style);
}

PLAN(plan_compared_fd)
{
	as_fd.plan(plan, item);
}

static const struct type as_compared_fd = {
	.print = show_compared_fd, .plan = plan_compared_fd, .kind = VALUE_NUMBER, .flat = true};
static const struct type as_copied_fd = {.print = show_copied_fd, .kind = VALUE_NUMBER};
static TEXT_TYPE(as_clone_flags, show_clone_flags);
static POINTER_TYPE(as_clone_args, show_clone_args, plan_clone_args);
static POINTER_TYPE(as_clone_results, show_clone_results, plan_clone_results);
static POINTER_TYPE(as_clone_storage, show_clone_storage, plan_clone_storage);
static POINTER_TYPE(as_parent_tid, show_parent_tid, plan_parent_tid);
static POINTER_TYPE(as_wait_status, show_wait_status, plan_int);
static POINTER_TYPE(as_child_usage, show_child_usage, plan_child_usage);

#define RECORD struct kcmp_epoll_slot
static STRUCT(an_epoll_slot, MEMBER(efd, as_compared_fd, .length = 1),
	      MEMBER(tfd, as_compared_fd, .length = 1), UNSIGNED(toff));
#undef RECORD

#define FD_OF(name, owner) ARG(name, as_compared_fd, .size = 4, .length = (owner))
#define LABELLED .labelled = true
#define WAIT_RESULTS OUT(infop, a_siginfo), FLAGS(options, wait_options), OUT(rusage, a_rusage)
#define WAIT \
	PID_OR_GROUP(pid), ARG(wstatus, as_wait_status, .flow = FLOW_OUT), \
		FLAGS(options, wait_options)

static const struct variant wait_cases[] = {
	CASE(P_PID, PID(id), WAIT_RESULTS),
	CASE(P_PGID, GROUP(id), WAIT_RESULTS),
	CASE(P_PIDFD, FD(id), WAIT_RESULTS),
};
static const struct variant comparison_cases[] = {
	CASE(KCMP_FILE, FD_OF(idx1, 0), FD_OF(idx2, 1)),
	CASE(KCMP_EPOLL_TFD, FD_OF(idx1, 0), IN(idx2, an_epoll_slot)),
	CASE(KCMP_VM),
	CASE(KCMP_FILES),
	CASE(KCMP_FS),
	CASE(KCMP_SIGHAND),
	CASE(KCMP_IO),
	CASE(KCMP_SYSVSEM),
};

static const struct row rows[] = {
	CALL(fork, PROCESS, RET_PID),
	CALL(vfork, PROCESS, RET_PID),
	CALL(clone, PROCESS, RET_PID, PTR(child_stack, FROM(1), LABELLED),
	     ARG(flags, as_clone_flags, FROM(0), LABELLED),
	     ARG(parent_tid, as_parent_tid, .flow = FLOW_OUT, LABELLED,
		 IF_SET(0, CLONE_PARENT_SETTID | CLONE_PIDFD)),
	     ARG(tls, as_clone_storage, .flow = FLOW_OUT, FROM(CLONE_ARG_TLS), LABELLED,
		 IF_SET(0, CLONE_SETTLS)),
	     PTR(child_tidptr, FROM(CLONE_ARG_CHILD_TID), LABELLED,
		 IF_SET(0, CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID))),
	CALL(clone3, PROCESS, RET_PID, ARG(cl_args, as_clone_args),
	     ARG(cl_args, as_clone_results, FROM(0), .flow = FLOW_OUT, .joined = true),
	     ULONG(size, FROM(1))),
	CALL(exit, PROCESS, RET_INT, INT(status)),
	CALL(exit_group, PROCESS, RET_INT, INT(status)),
	CALL(wait4, PROCESS, RET_PID, WAIT, ARG(rusage, as_child_usage, .flow = FLOW_OUT)),
	CALL(waitpid, PROCESS, RET_PID, WAIT),
	CALL(waitid, PROCESS, RET_INT, CHOICE(idtype, id_types),
	     BY_COMMAND(0, UINT32_MAX, wait_cases, INT(id), WAIT_RESULTS)),
	CALL(unshare, 0, RET_INT, LONG_FLAGS(flags, unshare_flags)),
	CALL(setns, DESC, RET_INT, FD(fd), FLAGS(nstype, namespace_flags)),
	CALL(pidfd_open, DESC, RET_FD, PID(pid), FLAGS(flags, pidfd_flags)),
	CALL(pidfd_getfd, DESC, RET_FD, FD(pidfd),
	     ARG(targetfd, as_copied_fd, .size = 4, .flow = FLOW_BOTH), XINT(flags)),
	CALL(kcmp, 0, RET_INT, PID(pid1), PID(pid2), CHOICE(type, comparisons),
	     BY_COMMAND(2, UINT32_MAX, comparison_cases, HEX(idx1), HEX(idx2))),
	CALL(getpid, PURE, RET_PID),
	CALL(getppid, PURE, RET_PID),
	CALL(gettid, PURE, RET_PID),
	CALL(getpgrp, PURE, RET(as_group)),
	CALL(getpgid, 0, RET(as_group), PID(pid)),
	CALL(setpgid, 0, RET_INT, PID(pid), GROUP(pgid)),
	CALL(getsid, 0, RET(as_group), PID(pid)),
	CALL(setsid, 0, RET(as_group)),
	CALL(set_tid_address, 0, RET_INT, HEX(tidptr)),
};

FAMILY(process_family, rows);
