#include "tracker/processes/lifecycle.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "syscalls/roles.h"
#include "tracker/calls/syscall_calls.h"
#include "tracker/probes/nesting.h"
#include "tracker/processes/exit_status.h"
#include "tracker/processes/signals.h"
#include "tracker/threads.h"

#define IO_WORKER_FLAGS (CLONE_THREAD | CLONE_IO | CLONE_UNTRACED)

struct lifecycle {
	struct tracker *tracker;
	size_t child_room; /* holds the local id of the child that a thread is creating, or 0 */
	struct exit_statuses statuses;
	int32_t seeded_tid;		   /* whose descriptors came last, by the kernel's id */
	struct descriptors *seeded_before; /* a copy of the table of the thread before that */
	struct {
		struct field pid, comm, flags;
	} birth;
	struct {
		struct field pid, comm;
	} rename;
	struct {
		struct field path, pid, old_pid;
	} exec;
};

static void retire_unseen(struct lifecycle *lifecycle, struct thread *thread, int status,
			  uint64_t time)
{
	tracker_leave_all(lifecycle->tracker, thread, CALL_LOST, time);
	threads_retire(lifecycle->tracker, thread,
		       (struct task_event){.change = TASK_EXITED, .time = time, .status = status});
}

static void on_birth(void *context, struct thread *parent, const struct record *record)
{
	struct lifecycle *lifecycle = context;
	int32_t kernel_tid = (int32_t)field_number(lifecycle->birth.pid, record);
	uint64_t flags = field_number(lifecycle->birth.flags, record);
	struct thread *namesake = threads_find(lifecycle->tracker, kernel_tid);

	if (!parent || parent == namesake ||
	    !(tracker_start(lifecycle->tracker)->flags & (START_FOLLOW | START_ALL)))
		return;
	/* A thread born while its process is being attached is found twice. */
	if (namesake && !tracker_position(lifecycle->tracker)->had_loss)
		return;
	if (namesake)
		retire_unseen(lifecycle, namesake, -1, record->time);
	struct task task = parent->task;
	int32_t *child_tid = thread_room(parent, lifecycle->child_room);

	task.tid = *child_tid ? *child_tid : kernel_tid;
	*child_tid = 0;
	/* A worker of io_uring joins no pid list, so not even its end would be seen. */
	if ((flags & IO_WORKER_FLAGS) == IO_WORKER_FLAGS)
		return;
	if (!(flags & CLONE_THREAD))
		task.pid = task.tid;
	if (!(flags & (CLONE_THREAD | CLONE_PARENT)))
		task.parent_pid = parent->task.pid;
	field_string(lifecycle->birth.comm, record, task.comm, sizeof(task.comm));
	if (task.descriptors)
		task.descriptors = descriptors_clone(task.descriptors, flags);
	struct thread *child = threads_add(lifecycle->tracker, kernel_tid, task);

	child->newborn = true;
	tracker_task_event(lifecycle->tracker, child,
			   (struct task_event){TASK_BORN, .time = record->time, .cpu = record->cpu,
					       .other = parent->task.tid});
}

static void on_rename(void *context, struct thread *running, const struct record *record)
{
	struct lifecycle *lifecycle = context;
	/* Some kernels leave out whose name it is. */
	struct thread *thread =
		lifecycle->rename.pid.size
			? threads_find(lifecycle->tracker,
				       (int32_t)field_number(lifecycle->rename.pid, record))
			: running;

	if (thread)
		field_string(lifecycle->rename.comm, record, thread->task.comm,
			     sizeof(thread->task.comm));
}

/* A thread that execs takes over the ids of its leader, which the kernel has ended. */
static void supersede(struct lifecycle *lifecycle, struct thread *thread, int32_t kernel_tid,
		      const struct record *record)
{
	struct thread *leader = threads_find(lifecycle->tracker, kernel_tid);

	if (leader) {
		memcpy(thread->task.comm, leader->task.comm, sizeof(leader->task.comm));
		threads_retire(lifecycle->tracker, leader,
			       (struct task_event){TASK_SUPERSEDED, .time = record->time,
						   .cpu = record->cpu, .other = thread->task.tid});
	}
	threads_promote(lifecycle->tracker, thread, kernel_tid);
}

static void on_exec(void *context, struct thread *thread, const struct record *record)
{
	struct lifecycle *lifecycle = context;
	int32_t kernel_tid = (int32_t)field_number(lifecycle->exec.pid, record);
	struct thread *caller = threads_find(
		lifecycle->tracker, (int32_t)field_number(lifecycle->exec.old_pid, record));
	int32_t old_tid = caller ? caller->task.tid : 0;
	char path[4096];

	if (caller && caller->kernel_tid != kernel_tid) {
		supersede(lifecycle, caller, kernel_tid, record);
		thread = caller;
	}
	if (!thread)
		return;
	const struct call *launch = thread->launching ? thread->syscall : NULL;
	struct process *process = thread->process;

	threads_revive(thread);
	/* A profile alone has no record of the execve that starts the command. */
	uint64_t launch_time = launch ? launch->start : thread->hidden ? record->time : 0;

	thread->hidden = false;
	process->in_exec = 0;
	process->last.signal = 0;
	field_string(lifecycle->exec.path, record, path, sizeof(path));
	if (thread->task.descriptors)
		descriptors_exec(&thread->task);
	tracker_task_event(lifecycle->tracker, thread,
			   (struct task_event){TASK_EXEC, .time = record->time, .cpu = record->cpu,
					       .other = old_tid, .path = path,
					       .launch_time = launch_time});
}

static void on_exit_record(void *context, struct thread *thread, const struct record *record)
{
	struct lifecycle *lifecycle = context;

	if (!thread || thread->ended)
		return;
	syscall_calls_end_unseen_exec(lifecycle->tracker, thread, record->time);
	struct process *process = thread->process;
	struct task_event event = {
		TASK_EXITED, .time = record->time, .cpu = record->cpu,
		.status = exit_statuses_settle(&lifecycle->statuses, thread, record->time)};

	tracker_leave_all(lifecycle->tracker, thread, CALL_NO_RETURN, record->time);
	signals_release(lifecycle->tracker, thread, record);
	if (event.status > 0 && WIFSIGNALED(event.status))
		signals_tell_fatal(lifecycle->tracker, thread, WTERMSIG(event.status), record);
	thread->ended = true;
	process->running--;
	/* As with wait(), a leader ends last, and with the status of the process. */
	struct thread *leader = process->leader;
	bool last = !process->running && leader && leader->ended;

	/* An untraced thread's exec ends the leader too, and then goes on under its id. */
	bool may_go_on = thread == leader && thread->killed && event.status == -1;
	struct task_event end = event;

	/* A thread that has been joined may still be on its way out when the others have ended. */
	if (thread->quits && process->status >= 0)
		end.status = process->status;
	if (thread != leader)
		threads_retire(lifecycle->tracker, thread, event);
	if (last && !may_go_on)
		threads_retire(lifecycle->tracker, leader, end);
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	(void)state;
	(void)rest;
	if (head->kind == CAPTURED_THREAD_END)
		thread->status = head->value & 0xffff;
}

static void on_format(void *state, struct tep_event *event)
{
	struct lifecycle *lifecycle = state;

	if (event_is(event, "task", "task_newtask")) {
		lifecycle->birth.pid = field_find(event, "pid");
		lifecycle->birth.comm = field_find(event, "comm");
		lifecycle->birth.flags = field_find(event, "clone_flags");
		tracker_bind(lifecycle->tracker, event->id, on_birth, lifecycle);
	} else if (event_is(event, "task", "task_rename")) {
		lifecycle->rename.pid = field_find(event, "pid");
		lifecycle->rename.comm = field_find(event, "newcomm");
		tracker_bind(lifecycle->tracker, event->id, on_rename, lifecycle);
	} else if (event_is(event, "sched", "sched_process_exec")) {
		lifecycle->exec.path = field_find(event, "filename");
		lifecycle->exec.pid = field_find(event, "pid");
		lifecycle->exec.old_pid = field_find(event, "old_pid");
		tracker_bind(lifecycle->tracker, event->id, on_exec, lifecycle);
	} else if (event_is(event, "sched", "sched_process_exit")) {
		tracker_bind(lifecycle->tracker, event->id, on_exit_record, lifecycle);
	}
}

/* Its birth, its exec or its new name may have been among lost records. */
static void correct(struct lifecycle *lifecycle, struct thread *thread, const struct task *real)
{
	memcpy(thread->task.comm, real->comm, sizeof(real->comm));
	thread->task.abi = real->abi;
	if (thread->task.pid == real->pid || thread->ended)
		return;
	thread->task.parent_pid = real->parent_pid;
	threads_move(lifecycle->tracker, thread, real->pid);
}

struct task lifecycle_task_of(const struct tracker *tracker, const struct note_thread *note)
{
	struct task task = {
		.tid = note->tid,
		.pid = note->pid,
		.parent_pid = note->parent_pid,
		.abi = note->abi < ABI_COUNT ? note->abi : tracker_start(tracker)->abi,
	};

	memcpy(task.comm, note->comm, sizeof(task.comm) - 1);
	return task;
}

void lifecycle_expect_child(struct tracker *tracker, struct thread *parent, int32_t tid)
{
	const struct lifecycle *lifecycle = tracker_decoder_state(tracker, &lifecycle_decoder);

	if (tracker_start(tracker)->flags & START_PID_NAMESPACE)
		*(int32_t *)thread_room(parent, lifecycle->child_room) = tid;
}

static void announce(struct lifecycle *lifecycle, const struct note_thread *note, uint64_t time)
{
	struct task task = lifecycle_task_of(lifecycle->tracker, note);
	struct thread *thread = threads_find(lifecycle->tracker, note->kernel_tid);

	if (thread) {
		correct(lifecycle, thread, &task);
		return;
	}
	if (note->state == THREAD_CORRECTED)
		return;
	thread = threads_add(lifecycle->tracker, note->kernel_tid, task);

	thread->hidden = note->state == THREAD_LAUNCHED;
	thread->newborn = note->state == THREAD_NEWBORN;
	threads_tell_found(lifecycle->tracker, thread, time);
}

static void seed_descriptor(struct lifecycle *lifecycle, const struct record *note,
			    int32_t kernel_tid)
{
	struct thread *thread = threads_find(lifecycle->tracker, kernel_tid);

	if (!thread || !thread->task.descriptors)
		return;
	if (kernel_tid != lifecycle->seeded_tid) {
		const struct thread *before =
			threads_find(lifecycle->tracker, lifecycle->seeded_tid);

		descriptors_release(lifecycle->seeded_before);
		lifecycle->seeded_before =
			before ? descriptors_clone(before->task.descriptors, 0) : NULL;
		lifecycle->seeded_tid = kernel_tid;
	}
	descriptors_seed(thread->task.descriptors, lifecycle->seeded_before, note->data,
			 note->size);
}

/* Such a thread gives up its id for its leader's some time before the record of the exec. */
static bool is_in_exec(const struct thread *thread)
{
	const struct call *call = thread->syscall;

	return call && call->syscall && syscall_is_exec(call->syscall);
}

/* These notes name a thread by the id that the user sees. */
static void take_id_note(struct lifecycle *lifecycle, const struct record *note, struct note_id id)
{
	struct thread *thread = threads_find_local(lifecycle->tracker, id.tid);

	if (!thread)
		return;
	if (note->value == NOTE_LOCAL_ID)
		lifecycle_expect_child(lifecycle->tracker, thread, id.value);
	else if (note->value == NOTE_DETACH)
		threads_detach(lifecycle->tracker, thread, note->time);
	else if (note->value == NOTE_NEW_SEED && !tracker_position(lifecycle->tracker)->in_gap)
		descriptors_unseal(thread->task.descriptors);
	else if (note->value == NOTE_GONE && !(id.value && is_in_exec(thread)))
		retire_unseen(lifecycle, thread,
			      exit_statuses_look_up(&lifecycle->statuses, thread, note->time),
			      note->time);
}

static void on_note(void *state, const struct record *note)
{
	struct lifecycle *lifecycle = state;
	struct note_thread thread;
	struct note_id id;

	if (note_read(note, NOTE_THREAD, &thread, sizeof(thread)))
		announce(lifecycle, &thread, note->time);
	else if (note_read(note, NOTE_DESCRIPTOR, &id.tid, sizeof(id.tid)))
		seed_descriptor(lifecycle, note, id.tid);
	else if (note_read(note, NOTE_LOCAL_ID, &id, sizeof(id)) ||
		 note_read(note, NOTE_DETACH, &id, sizeof(id)) ||
		 note_read(note, NOTE_NEW_SEED, &id, sizeof(id)) ||
		 note_read(note, NOTE_GONE, &id, sizeof(id)))
		take_id_note(lifecycle, note, id);
	else
		exit_statuses_take_note(&lifecycle->statuses, note);
}

/* A leader that has ended may still have a status to ask for. */
static void on_finish(void *state, uint64_t time)
{
	struct lifecycle *lifecycle = state;
	size_t count;
	struct thread **threads = threads_by_age(lifecycle->tracker, &count);

	for (size_t i = 0; i < count; i++) {
		int status = threads[i]->ended && !threads[i]->process->running
				     ? exit_statuses_look_up(&lifecycle->statuses, threads[i], time)
				     : -1;

		if (status >= 0)
			retire_unseen(lifecycle, threads[i], status, time);
		else
			threads_detach(lifecycle->tracker, threads[i], time);
	}
	free(threads);
}

static void on_lost(void *state)
{
	struct lifecycle *lifecycle = state;
	size_t cursor = 0;

	for (struct thread *thread; (thread = threads_next(lifecycle->tracker, &cursor));) {
		thread->process->in_exec = 0;
		/* The command's execve may be among them. */
		thread->hidden = false;
	}
}

static void *create(struct tracker *tracker)
{
	struct lifecycle *lifecycle = xcalloc(1, sizeof(*lifecycle));

	lifecycle->tracker = lifecycle->statuses.tracker = tracker;
	lifecycle->child_room = tracker_reserve_room(tracker, sizeof(int32_t));
	return lifecycle;
}

static void destroy(void *state)
{
	struct lifecycle *lifecycle = state;

	descriptors_release(lifecycle->seeded_before);
	exit_statuses_free(&lifecycle->statuses);
	free(lifecycle);
}

const struct decoder lifecycle_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.capture = on_capture,
	.lost = on_lost,
	.finish = on_finish,
	.destroy = destroy,
};
