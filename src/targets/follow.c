/* Follows the stream's threads for the live run, and answers what the tracker asks of the system.
 */
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "host/descriptor_seed.h"
#include "host/exit_status.h"
#include "output/needs.h"
#include "source/peek.h"
#include "source/tracefs/scheduler.h"
#include "targets/targets.h"
#include "tracker/thread.h"

static void free_thread(void *value)
{
	struct live_thread *thread = value;

	if (thread && thread->status_handle >= 0)
		close(thread->status_handle);
	free(thread);
}

void targets_hold_status(struct targets *targets, pid_t pid)
{
	struct live_thread held = {.status_handle = exit_status_open(pid)};

	map_put(&targets->awaited, (uint32_t)pid, xmemdup(&held, sizeof(held)));
}

static int take_status_handle(struct targets *targets, const struct task *task)
{
	struct live_thread *held = map_remove(&targets->awaited, (uint32_t)task->tid);
	int handle = held ? held->status_handle : -1;

	free(held);
	return handle >= 0 ? handle : exit_status_open(task->pid);
}

static void remember(struct targets *targets, const struct task *task)
{
	struct live_thread *thread = xcalloc(1, sizeof(*thread));
	const struct target_config *config = &targets->run.config->target;
	bool handle = (task->tid == task->pid || !config->follow) && !config->all;

	*thread = (struct live_thread){task->tid, task->pid, thread_of(task)->kernel_tid,
				       .status_handle =
					       handle ? take_status_handle(targets, task) : -1};
	free_thread(map_remove(&targets->live, (uint32_t)task->tid));
	map_put(&targets->live, (uint32_t)task->tid, thread);
}

static void on_found(struct targets *targets, const struct task_event *event)
{
	const struct task *task = event->task;

	remember(targets, task);
	if (event->arrived)
		ARRAY_PUSH(targets->arrived, targets->arrived_count,
			   (struct note_thread){.kernel_tid = thread_of(task)->kernel_tid,
						.tid = task->tid,
						.pid = task->pid,
						.parent_pid = task->parent_pid,
						.abi = task->abi,
						.state = THREAD_SELECTED});
}

static void on_birth(struct targets *targets, const struct task_event *event)
{
	const struct config *config = targets->run.config;
	struct ids *doubtful = &targets->maybe_unlisted;

	remember(targets, event->task);
	if (config->as_strace && !(config->filter.quiet & QUIET_ATTACH))
		voice_say(targets->run.voice, "Process %d attached", event->task->tid);
	if (targets->arrived_count || event->time <= targets->run.pids->changed_at)
		ARRAY_PUSH(doubtful->items, doubtful->count, event->task->tid);
}

/* A thread that execs takes the id of its leader. */
static void on_exec(struct targets *targets, const struct task_event *event)
{
	if (!event->other || event->other == event->task->tid)
		return;
	free_thread(map_remove(&targets->live, (uint32_t)event->other));
	remember(targets, event->task);
}

static void on_end(struct targets *targets, const struct task_event *event)
{
	const struct surroundings *run = &targets->run;
	const struct config *config = run->config;
	const struct task *task = event->task;
	bool released = event->change == TASK_DETACHED && config->target.detach_on_exec &&
			!targets->finishing && !run->filter->has_enough;
	struct source_thread id = {thread_of(task)->kernel_tid, .origin = ORIGIN_ID_ONLY};
	struct error ignored;

	free_thread(map_remove(&targets->live, (uint32_t)task->tid));
	targets->detached_last = event->change == TASK_DETACHED;
	if (event->change == TASK_DETACHED && !released)
		return;
	targets_drop_root(targets, task->tid);
	targets->command_released |= released && task->tid == run->command->pid;
	/* Without event-fork a dead id stays listed, and could go to a stranger. */
	if ((released || !config->target.follow) &&
	    (targets->live.count || run->config->interactive) && !targets->stopping)
		sources_remove(run->sources, &(struct source_threads){&id, 1}, &ignored);
	if (released && !(config->filter.quiet & QUIET_ATTACH))
		voice_say(run->voice, "Process %d detached", task->tid);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct targets *targets = (struct targets *)sink;

	targets->stream_time = event->time;
	/* In a pid namespace, a thread whose birth was lost has no id that /proc would know. */
	if (event->change == TASK_FOUND && (event->task->comm[0] || !targets->run.pids->namespaced))
		on_found(targets, event);
	else if (event->change == TASK_BORN)
		on_birth(targets, event);
	else if (event->change == TASK_EXEC)
		on_exec(targets, event);
	else if (event->change == TASK_EXITED || event->change == TASK_DETACHED)
		on_end(targets, event);
}

static void on_tick(struct sink *sink, uint64_t time)
{
	((struct targets *)sink)->stream_time = time;
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	((struct targets *)sink)->had_loss |=
		!event->probe && (event->kind == LOST_RECORDS || event->kind == LOST_RUNS);
}

static int ask_exit_status(void *context, const struct task *task)
{
	struct targets *targets = context;
	pid_t holder = targets->run.config->target.follow ? task->pid : task->tid;
	const struct live_thread *thread = map_get(&targets->live, (uint32_t)holder);
	struct command *command = targets->run.command;

	if (task->pid == command->pid && !command->foreign && command_has_ended(command))
		return command->status;
	return thread ? exit_status_read(thread->status_handle, task->pid) : -1;
}

static void ask_blocked(void *context, const struct call *call, int32_t kernel_tid)
{
	const struct targets *targets = context;
	const struct surroundings *run = &targets->run;

	if (proc_is_ours() && !targets->stopping && run->capture->reads_late &&
	    config_shows_memory(run->config))
		peek_post_inputs(run->notes, call, kernel_tid,
				 peek_inputs(call, &run->config->style), 0);
}

static void ask_name(void *context, const struct task *task, struct note_renamed question,
		     const char *name)
{
	if (proc_is_ours())
		descriptor_check_name(((struct targets *)context)->run.notes, task->tid, question,
				      name);
}

/* A thread that is not traced may have closed the descriptor, and opened another in its place. */
static bool has_unseen_threads(const struct surroundings *run, pid_t pid)
{
	struct proc_stat stat;

	return !run->config->target.follow && proc_stat(pid, &stat) && stat.threads > 1;
}

static uint64_t ask_name_held(void *context, const struct name_question *asked, uint64_t *now)
{
	const struct surroundings *run = &((struct targets *)context)->run;

	*now = monotonic_ns();
	enum name_fate fate = proc_is_ours() ? descriptor_name_fate(asked->task->tid, asked->fd,
								    asked->name, asked->since)
					     : NAME_HELD;

	if (fate == NAME_UNUSED && !asked->is_new && has_unseen_threads(run, asked->task->pid))
		return asked->since;
	if (fate != NAME_LOST)
		return *now;
	if (run->own_moves->count)
		reader_catch_up(run->reader);
	return MAX(asked->since, run->own_moves->latest);
}

static void tell_unseen_program(void *context, const struct task *task)
{
	voice_say(
		((struct targets *)context)->run.voice,
		"Process %d began a new program, whose first calls were not seen; with -f they are",
		task->pid);
}

/* Asked only outside a pid namespace, where the kernel's ids are those of /proc. */
static bool ask_thread_name(int32_t kernel_tid, char *name, size_t size)
{
	return proc_name(kernel_tid, name, size) || scheduler_saved_name(kernel_tid, name, size);
}

/* One that has gone can only be known if nothing but one container is traced. */
static char *ask_container(void *context, const struct task *task)
{
	const struct targets *targets = context;
	const struct target_config *config = &targets->run.config->target;
	const struct chosen_containers *chosen = &targets->selection.containers;
	char id[CONTAINER_ID_SIZE + 1];

	if (proc_is_ours() && container_of_process(task->tid, id) &&
	    (*id || proc_is_alive(task->tid)))
		return *id ? chosen_containers_label(chosen, id) : xstrdup("");
	return config->containers.count == 1 && chosen->taken.count && !config->command &&
			       !config->pid_count && !config->names.count && !config->cgroups.count
		       ? chosen_containers_label(chosen, chosen->taken.items->id)
		       : NULL;
}

void targets_init(struct targets *targets, const struct surroundings *run)
{
	static const struct sink_ops ops = {.task = on_task, .tick = on_tick, .lost = on_lost};

	*targets = (struct targets){
		.sink.ops = &ops,
		.oracle = {ask_exit_status, ask_blocked, tell_unseen_program, ask_thread_name,
			   ask_container, ask_name, ask_name_held, targets},
		.run = *run,
	};
}

void targets_free(struct targets *targets)
{
	map_free(&targets->live, free_thread);
	map_free(&targets->awaited, free_thread);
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
	if (ids.count && !targets_add_threads(targets, &ids, &error))
		voice_say(targets->run.voice, "%s", error.text);
	free(ids.items);
}
