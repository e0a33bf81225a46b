/* Follows the stream's threads for the live run, and answers what the tracker asks of the system.
 */
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/exit_status.h"
#include "session/session.h"
#include "source/peek.h"
#include "source/perf/watchpoints.h"
#include "source/tracefs/scheduler.h"
#include "source/tracefs/syscall_events.h"
#include "tracker/thread.h"

static void free_thread(void *value)
{
	struct live_thread *thread = value;

	if (thread && thread->status_handle >= 0)
		close(thread->status_handle);
	free(thread);
}

static void remember(struct targets *targets, const struct task *task, bool added)
{
	struct live_thread *thread = xcalloc(1, sizeof(*thread));
	const struct target_config *config = &targets->session->config->target;
	bool handle = (task->tid == task->pid || !config->follow) && !config->all;

	*thread = (struct live_thread){task->tid, task->pid, thread_of(task)->kernel_tid,
				       handle ? exit_status_open(task->pid) : -1,
				       .added_at = added ? 0 : NOT_ADDED};
	free_thread(map_remove(&targets->live, (uint32_t)task->tid));
	map_put(&targets->live, (uint32_t)task->tid, thread);
}

static void on_birth(struct targets *targets, const struct task_event *event)
{
	const struct config *config = targets->session->config;
	struct ids *doubtful = &targets->maybe_unlisted;
	const struct live_thread *parent = map_get(&targets->live, (uint32_t)event->other);

	remember(targets, event->task, !parent || parent->added_at < event->time);
	if (config->as_strace && !(config->filter.quiet & QUIET_ATTACH))
		session_say(targets->session, "Process %d attached", event->task->tid);
	if (event->time <= targets->session->pids.changed_at)
		ARRAY_PUSH(doubtful->items, doubtful->count, event->task->tid);
}

/* A thread that execs takes the id of its leader. */
static void on_exec(struct targets *targets, const struct task_event *event)
{
	if (!event->other || event->other == event->task->tid)
		return;
	struct live_thread *before = map_remove(&targets->live, (uint32_t)event->other);

	remember(targets, event->task, !before || before->added_at != NOT_ADDED);
	free_thread(before);
}

static void on_end(struct targets *targets, const struct task_event *event)
{
	struct session *session = targets->session;
	const struct config *config = session->config;
	const struct task *task = event->task;
	bool released = event->change == TASK_DETACHED && config->target.detach_on_exec &&
			!targets->finishing && !pipeline_has_enough(&session->pipeline);
	struct source_thread id = {thread_of(task)->kernel_tid, .origin = ORIGIN_ID_ONLY};
	struct error ignored;

	free_thread(map_remove(&targets->live, (uint32_t)task->tid));
	if (session->watchpoints)
		watchpoints_forget_process(session->watchpoints, task->tid);
	targets->detached_last = event->change == TASK_DETACHED;
	if (event->change == TASK_DETACHED && !released)
		return;
	targets_drop_root(targets, task->tid);
	targets->command_released |= released && task->tid == session->command.pid;
	/* Without event-fork a dead id stays listed, and could go to a stranger. */
	if ((released || !config->target.follow) && (targets->live.count || session->prompt) &&
	    !session->stopping)
		sources_remove(&session->sources, &(struct source_threads){&id, 1}, &ignored);
	if (released && !(config->filter.quiet & QUIET_ATTACH))
		session_say(session, "Process %d detached", task->tid);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct targets *targets = (struct targets *)sink;

	targets->stream_time = event->time;
	/* In a pid namespace, a thread whose birth was lost has no id that /proc would know. */
	if (event->change == TASK_FOUND &&
	    (event->task->comm[0] || !targets->session->pids.namespaced))
		remember(targets, event->task,
			 thread_of(event->task)->records == RECORDS_FROM_TRACEFS);
	else if (event->change == TASK_BORN)
		on_birth(targets, event);
	else if (event->change == TASK_EXEC)
		on_exec(targets, event);
	else if (event->change == TASK_EXITED || event->change == TASK_DETACHED)
		on_end(targets, event);
	session_keep_probing(targets->session, event);
}

static void on_tick(struct sink *sink, uint64_t time)
{
	((struct targets *)sink)->stream_time = time;
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct targets *targets = (struct targets *)sink;
	struct note_thread thread;

	if (type == NOTE_ARRIVAL) {
		memcpy(&thread, payload, sizeof(thread));
		ARRAY_PUSH(targets->arrived, targets->arrived_count, thread);
	}
	session_see_note(targets->session, &(struct record){.data = payload,
							    .value = type,
							    .size = (uint32_t)size,
							    .kind = RECORD_NOTE});
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	((struct targets *)sink)->had_loss |=
		!event->probe && (event->kind == LOST_RECORDS || event->kind == LOST_RUNS);
}

static int ask_exit_status(void *context, const struct task *task)
{
	struct targets *targets = context;
	pid_t holder = targets->session->config->target.follow ? task->pid : task->tid;
	const struct live_thread *thread = map_get(&targets->live, (uint32_t)holder);
	struct command *command = &targets->session->command;

	if (task->pid == command->pid && !command->foreign && command_has_ended(command))
		return command->status;
	return thread ? exit_status_read(thread->status_handle, task->pid) : -1;
}

static void move_to_raw(struct session *session)
{
	struct error error;

	if (!session->stopping && !syscall_events_use_raw(session->syscalls, &error))
		session_say(session, "%s", error.text);
}

static void ask_blocked(void *context, const struct call *call, int32_t kernel_tid)
{
	struct session *session = ((struct targets *)context)->session;
	struct note_thread thread;

	if (!proc_is_ours() || session->stopping)
		return;
	/* The return of an exec into a 32-bit program has no per-call event. */
	if (call->new_program && proc_describe(call->task->tid, &thread) &&
	    thread.abi != host_arch.native)
		move_to_raw(session);
	if (session->capture->reads_late && session_captures(session->config))
		peek_inputs(session->notes, call, kernel_tid, &session->config->style);
}

static void tell_unseen_program(void *context, const struct task *task)
{
	struct session *session = ((struct targets *)context)->session;
	bool compat = task->abi != host_arch.native;

	if (compat)
		move_to_raw(session);
	session_say(
		session,
		"Process %d began a %s program, whose first calls were not seen; with -f they are",
		task->pid, compat ? "32-bit" : "new");
}

static void tell_compat_call(void *context, const struct task *task)
{
	struct session *session = ((struct targets *)context)->session;

	if (syscall_events_are_raw(session->syscalls))
		return;
	move_to_raw(session);
	session_say(session,
		    "Process %d makes 32-bit calls, the first of which were not seen; without -e "
		    "they are",
		    task->pid);
}

/* Asked only outside a pid namespace, where the kernel's ids are those of /proc. */
static bool ask_thread_name(int32_t kernel_tid, char *name, size_t size)
{
	return proc_name(kernel_tid, name, size) || scheduler_saved_name(kernel_tid, name, size);
}

struct sink *targets_init(struct targets *targets, struct session *session)
{
	static const struct sink_ops ops = {
		.task = on_task, .tick = on_tick, .lost = on_lost, .note = on_note};

	*targets = (struct targets){
		.sink.ops = &ops,
		.oracle = {ask_exit_status, ask_blocked, tell_unseen_program, tell_compat_call,
			   ask_thread_name, targets},
		.session = session,
	};
	return &targets->sink;
}

void targets_free(struct targets *targets)
{
	map_free(&targets->live, free_thread);
	free(targets->roots.items);
	free(targets->maybe_unlisted.items);
	free(targets->fresh);
	free(targets->arrived);
	free(targets->strays.items);
	selection_free(&targets->selection);
	map_free(&targets->fresh_ids, NULL);
}

void targets_relist(struct targets *targets)
{
	struct ids *doubtful = &targets->maybe_unlisted;
	struct source_threads ids = {0};
	struct error error;

	for (size_t i = 0; i < doubtful->count; i++) {
		const struct live_thread *thread =
			map_get(&targets->live, (uint32_t)doubtful->items[i]);

		if (thread && proc_is_alive(thread->tid))
			source_threads_add_id(&ids, thread->kernel_tid);
	}
	doubtful->count = 0;
	if (ids.count && !session_add_threads(targets->session, &ids, &error))
		session_say(targets->session, "%s", error.text);
	free(ids.items);
}
