#include "tracker/nesting.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/tracker_state.h"

/* Too short for a thread to move to another CPU, make calls there, and come back. */
#define NO_MIGRATION_NS (10 * NS_PER_US)

/* A call is reused with its buffers, so the loop over records allocates nothing. */
static struct call *fresh_call(struct tracker *tracker)
{
	struct call *call = tracker->spare_calls;

	if (!call) {
		call = xcalloc(1, sizeof(*call));
		call->slot = tracker->call_count++;
		call->network_names = &tracker->network_names;
		return call;
	}
	tracker->spare_calls = call->parent;
	call->timed = call->args_unknown = call->entry_lost = call->settled = call->new_program =
		false;
	call->wait.known = call->overlaps = call->lacks_entry = false;
	if (tracker->start.flags & START_WHY_SLOW)
		call->wait = (struct wait_split){0};
	call->nested_ns = call->new_stack = call->stack_pointer = 0;
	call->netlink.known = false;
	call->file_name[0] = '\0';
	call->error = 0;
	call->ret = 0;
	call->syscall = call->restarted = NULL;
	call->site = NULL;
	call->tls.is_known = call->tls.is_hidden = false;
	call->lock = NULL;
	call->cause = NULL;
	call->uring = NULL;
	call->entry_record.len = call->return_record.len = call->outputs.len = 0;
	call->frame_count = 0;
	call->has_late = call->shares_memory = false;
	call->has_unsure = call->frames_cut = call->frames_broken = call->found_blocked = false;
	call->memory.count = 0;
	call->memory.bytes.len = 0;
	return call;
}

struct call *tracker_push(struct tracker *tracker, struct thread *thread, enum call_kind kind,
			  const struct record *record)
{
	if (thread->top)
		tracker_close_point(tracker, thread);
	struct call *call = fresh_call(tracker);

	call->kind = kind;
	call->end = CALL_OPEN;
	call->task = &thread->task;
	call->parent = thread->top;
	call->cpu = record->cpu;
	call->start = call->finish = record->time;
	thread->top = thread->newest = call;
	return call;
}

void tracker_enter(struct tracker *tracker, struct call *call)
{
	if (tracker->on_syscall && call == thread_of(call->task)->syscall)
		tracker->on_syscall(tracker->on_syscall_context,
				    (struct thread *)thread_of(call->task));
	if (!thread_of(call->task)->hidden)
		SINK_CALL(tracker->options.sink, enter, call);
}

bool tracker_spans_gap(const struct tracker *tracker, const struct call *call, uint16_t cpu,
		       uint64_t time)
{
	return call->start < tracker->gap_until &&
	       (cpu != call->cpu || time - call->start >= NO_MIGRATION_NS);
}

static void leave_top(struct tracker *tracker, struct thread *thread, enum call_end end,
		      uint64_t time)
{
	struct call *call = thread->top;
	bool pinned = call->kind == CALL_SYSCALL && thread->task.descriptors;

	if (call->end != CALL_POINT) {
		call->end = end;
		call->finish = MAX(time, call->start);
	}
	/* A call that was not seen to begin has no duration. */
	call->timed = call->end == CALL_RETURNED &&
		      (call->kind == CALL_SYSCALL ? call->timed : call->entry_record.len > 0);
	if (call->timed && call->parent && !call->overlaps)
		call->parent->nested_ns += call->finish - call->start;
	if (pinned)
		descriptors_leave(&thread->task, call);
	for (const struct leave_hook *hook = tracker->on_leave;
	     hook < tracker->on_leave + LEAVE_HOOKS; hook++)
		if (hook->run)
			hook->run(hook->context, thread, call);
	if (!thread->hidden && call->kind == CALL_SAMPLE)
		SINK_CALL(tracker->options.sink, sample, call);
	else if (!thread->hidden)
		SINK_CALL(tracker->options.sink, leave, call);
	if (pinned || call->tls.is_known)
		descriptors_unpin(call);
	if (thread->syscall == call)
		thread->syscall = NULL;
	thread->top = call->parent;
	thread->newest = NULL;
	call->parent = tracker->spare_calls;
	tracker->spare_calls = call;
}

void tracker_leave(struct tracker *tracker, struct thread *thread, struct call *call,
		   enum call_end end, uint64_t time)
{
	if (end == CALL_RETURNED && call->kind != CALL_SYSCALL &&
	    tracker_spans_gap(tracker, call, call->cpu, time))
		end = CALL_LOST;
	while (thread->top != call)
		leave_top(tracker, thread, CALL_UNWOUND, time);
	leave_top(tracker, thread, end, time);
}

void tracker_leave_all(struct tracker *tracker, struct thread *thread, enum call_end end,
		       uint64_t time)
{
	while (thread->top)
		leave_top(tracker, thread, end, time);
}

void tracker_close_point(struct tracker *tracker, struct thread *thread)
{
	if (thread->top && thread->top->end == CALL_POINT)
		leave_top(tracker, thread, CALL_POINT, thread->top->start);
}

void tracker_point(struct tracker *tracker, struct thread *thread, struct call *call)
{
	call->end = CALL_POINT;
	if (!(tracker->start.flags & (START_USER_STACKS | START_KERNEL_STACKS)))
		tracker_close_point(tracker, thread);
	else
		tracker->has_points = true;
}

struct call *tracker_open_apart(struct tracker *tracker, struct thread *thread, uint16_t cpu,
				uint64_t time)
{
	struct call *call = fresh_call(tracker);

	call->kind = CALL_SYSCALL;
	call->end = CALL_OPEN;
	call->task = &thread->task;
	call->parent = NULL;
	call->cpu = cpu;
	call->start = call->finish = time;
	call->instruction = 0;
	return call;
}

void tracker_show_end(struct tracker *tracker, struct call *call)
{
	if (!thread_of(call->task)->hidden)
		SINK_CALL(tracker->options.sink, leave, call);
}

void tracker_release_apart(struct tracker *tracker, struct call *call)
{
	descriptors_unpin(call);
	call->parent = tracker->spare_calls;
	tracker->spare_calls = call;
}

void tracker_on_syscall(struct tracker *tracker, void (*hook)(void *context, struct thread *thread),
			void *context)
{
	tracker->on_syscall = hook;
	tracker->on_syscall_context = context;
}

void tracker_on_leave(struct tracker *tracker, enum leave_hook_owner owner, struct leave_hook hook)
{
	tracker->on_leave[owner] = hook;
}

void tracker_free_calls(struct tracker *tracker)
{
	while (tracker->spare_calls) {
		struct call *call = tracker->spare_calls;

		tracker->spare_calls = call->parent;
		descriptors_free_call(call);
		memory_free(&call->memory);
		text_free(&call->entry_record);
		text_free(&call->return_record);
		text_free(&call->outputs);
		free(call->frames);
		free(call);
	}
}
