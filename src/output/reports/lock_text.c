#include "output/reports/lock_text.h"

#include "base/escape.h"
#include "output/line.h"

void lock_text_name(struct text *out, const struct lock *lock)
{
	if (lock->name)
		escape_name(out, lock->name);
	else if (lock->address)
		text_hex(out, lock->address);
	else
		text_put(out, "(unknown)");
}

void lock_text_thread(struct text *out, int32_t tid, const char *comm)
{
	text_printf(out, "thread %d%s", tid, *comm ? " " : "");
	escape_name(out, comm);
}

void lock_text_stack(struct text *out, const struct call *call)
{
	struct line_format plain = {0};
	struct line line = line_at(out, &plain, 0);

	line_frames(&line, call);
}

static void put_member(struct text *out, const struct deadlock_member *member, bool one_process)
{
	const struct lock *lock = &member->lock;

	lock_text_thread(out, member->tid, member->comm);
	if (!one_process)
		text_printf(out, " of process %d", member->pid);
	text_put(out, " waits for ");
	lock_text_name(out, lock);
	if (!lock->holder) {
		text_printf(out, ", left locked by thread %d, which the process does not have",
			    member->owner);
	} else if (lock->holder == member->tid) {
		text_put(out, ", which it holds itself");
	} else {
		text_put(out, ", held by ");
		lock_text_thread(out, lock->holder, lock->holder_comm);
	}
	text_char(out, '\n');
	if (member->call)
		lock_text_stack(out, member->call);
}

void lock_text_deadlock(struct text *out, const struct deadlock *deadlock)
{
	bool one_process = true;

	for (size_t i = 1; i < deadlock->count; i++)
		one_process &= deadlock->members[i].pid == deadlock->members[0].pid;
	text_printf(out, "Deadlock of %zu thread%s", deadlock->count,
		    deadlock->count == 1 ? "" : "s");
	if (one_process)
		text_printf(out, " in process %d", deadlock->members[0].pid);
	text_put(out, ":\n");
	for (size_t i = 0; i < deadlock->count; i++)
		put_member(out, &deadlock->members[i], one_process);
}
