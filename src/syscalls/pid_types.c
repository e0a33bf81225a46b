/* The types that hold a process id, and what -Y and --pidns-translation add to one. */
#include <errno.h>

#include "model/pid_directory.h"
#include "syscalls/view.h"

/* Nobody has an id that the kernel has just denied, or that a wait has just given back. */
static bool is_gone(const struct view *view, const struct pid_owner *owner)
{
	const struct call *call = view->call;

	if (!owner->ended || !call->syscall)
		return false;
	return call->error == ESRCH || call->error == ECHILD ||
	       (view->time == MEMORY_AFTER && !strncmp(syscall_name(call->syscall), "wait", 4));
}

static void describe(struct view *view, int32_t id, bool is_group)
{
	const struct task *task = view->call->task;
	struct pid_owner owner;

	if (!view->style->pids || id <= 0 || !task || !task->pids ||
	    !task->pids->find(task->pids, task, id, &owner) || (!is_group && is_gone(view, &owner)))
		return;
	if (view->style->pids & PID_COMM && !is_group && *owner.comm) {
		put(view, "<");
		escape_bracketed(view->out, owner.comm, view->style->escape);
		put(view, ">");
	}
	if (view->style->pids & PID_TRANSLATION && owner.id != id) {
		print_int(view, " /* ", owner.id);
		put(view, " in strace's PID NS */");
	}
}

void print_pid(struct view *view, int32_t pid)
{
	text_int(view->out, pid);
	describe(view, pid, false);
}

void print_group(struct view *view, int32_t id)
{
	text_int(view->out, id);
	describe(view, id, true);
}

SHOW(show_pid)
{
	print_pid(view, (int32_t)value);
}

SHOW(show_group)
{
	print_group(view, (int32_t)value);
}

SHOW(show_pid_or_group)
{
	int32_t id = (int32_t)value;

	print_pid(view, id);
	if (id < -1 && id > INT32_MIN)
		describe(view, -id, true);
}

const struct type as_pid = {.print = show_pid, .kind = VALUE_NUMBER, .is_signed = true};
const struct type as_group = {.print = show_group, .kind = VALUE_NUMBER, .is_signed = true};
const struct type as_pid_or_group = {
	.print = show_pid_or_group, .kind = VALUE_NUMBER, .is_signed = true};
const struct item result_pid = ARG(result, as_pid);
