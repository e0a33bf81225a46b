#include "tracker/processes/lifecycle.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "syscalls/roles.h"
#include "tracker/nesting.h"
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
	const struct event_birth *birth = (const struct event_birth *)record_head(record);
	int32_t kernel_tid = birth->head.value;
	uint64_t flags = birth->clone_flags;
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

	task.tid = birth->tid ? birth->tid : *child_tid ? *child_tid : kernel_tid;
	*child_tid = 0;
	/* A worker of io_uring joins no pid list, so not even its end would be seen. */
	if ((flags & IO_WORKER_FLAGS) == IO_WORKER_FLAGS)
		return;
	if (!(flags & CLONE_THREAD))
		task.pid = task.tid;
	if (!(flags & (CLONE_THREAD | CLONE_PARENT)))
		task.parent_pid = parent->task.pid;
	memcpy(task.comm, birth->name, sizeof(task.comm) - 1);
	if (task.descriptors)
		task.descriptors = descriptors_clone(task.descriptors, flags);
	struct thread *child = threads_add(lifecycle->tracker, kernel_tid, task);

	child->newborn = true;
	tracker_task_event(lifecycle->tracker, child,
			   (struct task_event){TASK_BORN, .time = record->time, .cpu = record->cpu,
					       .other = parent->task.tid});
}

static void on_rename(void *context, struct thread *thread, const struct record *record)
{
	(void)context;
	if (thread)
		memcpy(thread->task.comm, ((const struct event_rename *)record_head(record))->name,
		       sizeof(thread->task.comm) - 1);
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
	int32_t kernel_tid = record_thread(record);
	struct thread *caller = threads_find(lifecycle->tracker, record_head(record)->value);
	struct span given = record_from(record, sizeof(struct capture_record));
	int32_t old_tid = caller ? caller->task.tid : 0;
	char path[PATH_MAX];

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
	snprintf(path, sizeof(path), "%.*s", (int)MIN(given.size, sizeof(path) - 1), given.data);
	if (thread->task.descriptors)
		descriptors_exec(&thread->task);
	tracker_task_event(lifecycle->tracker, thread,
			   (struct task_event){TASK_EXEC, .time = record->time, .cpu = record->cpu,
					       .other = old_tid, .path = path,
					       .launch_time = launch_time});
}

static void on_end(void *context, struct thread *thread, const struct record *record)
{
	struct lifecycle *lifecycle = context;

	if (!thread || thread->ended)
		return;
	if (record_head(record)->value >= 0)
		thread->status = record_head(record)->value & 0xffff;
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

static struct task task_of(const struct tracker *tracker, const struct note_thread *note)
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

/* Gives the next child of the thread this id in the user's pid namespace. */
static void expect_child(struct lifecycle *lifecycle, struct thread *parent, int32_t tid)
{
	if (tracker_start(lifecycle->tracker)->flags & START_PID_NAMESPACE)
		*(int32_t *)thread_room(parent, lifecycle->child_room) = tid;
}

static void announce(struct lifecycle *lifecycle, const struct note_thread *note, uint64_t time)
{
	struct task task = task_of(lifecycle->tracker, note);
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

static void on_arrival(void *context, struct thread *known, const struct record *record)
{
	struct tracker *tracker = ((struct lifecycle *)context)->tracker;
	const struct event_arrival *arrival = (const struct event_arrival *)record_head(record);
	struct task task = {arrival->tid, arrival->pid, arrival->parent_pid,
			    .abi = tracker_start(tracker)->abi};

	if (known)
		return;
	memcpy(task.comm, arrival->name, sizeof(task.comm) - 1);
	struct thread *thread = threads_add(tracker, arrival->head.kernel_tid, task);

	thread->newborn = arrival->head.flags & EVENT_NEWBORN;
	threads_give_descriptors(tracker, thread);
	tracker_task_event(tracker, thread,
			   (struct task_event){TASK_FOUND, .time = record->time, .arrived = true});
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
		expect_child(lifecycle, thread, id.value);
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
	tracker_take_events(tracker, EVENT_ARRIVAL, on_arrival, lifecycle);
	tracker_take_events(tracker, EVENT_BIRTH, on_birth, lifecycle);
	tracker_take_events(tracker, EVENT_RENAME, on_rename, lifecycle);
	tracker_take_events(tracker, EVENT_EXEC, on_exec, lifecycle);
	tracker_take_events(tracker, EVENT_END, on_end, lifecycle);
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
	.note = on_note,
	.lost = on_lost,
	.finish = on_finish,
	.destroy = destroy,
};
