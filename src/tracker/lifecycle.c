#include "tracker/threads.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "tracker/exit_status.h"
#include "tracker/signals.h"
#include "tracker/syscall_calls.h"
#include "tracker/tracker_state.h"

struct lives {
	struct tracker *tracker;
	struct map processes; /* by pid */
	struct map by_tid;    /* threads by the id that the user sees */
	struct ends ends;
	struct field common_pid;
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

static struct process *join_process(struct lives *lives, struct thread *thread)
{
	struct process *process = map_get(&lives->processes, (uint32_t)thread->task.pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		*process = (struct process){.pid = thread->task.pid, .status = -1};
		map_put(&lives->processes, (uint32_t)process->pid, process);
	}
	process->references++;
	process->running++;
	if (thread->task.tid == process->pid)
		process->leader = thread;
	return process;
}

static void unlist(struct lives *lives, struct thread *thread)
{
	map_remove(&lives->tracker->threads, (uint32_t)thread->kernel_tid);
	if (map_get(&lives->by_tid, (uint32_t)thread->task.tid) == thread)
		map_remove(&lives->by_tid, (uint32_t)thread->task.tid);
	lives->tracker->recent = NULL;
}

static void list(struct lives *lives, struct thread *thread)
{
	map_put(&lives->tracker->threads, (uint32_t)thread->kernel_tid, thread);
	map_put(&lives->by_tid, (uint32_t)thread->task.tid, thread);
}

static void leave_process(struct lives *lives, struct thread *thread)
{
	struct process *process = thread->life.process;

	process->running -= !thread->life.ended;
	if (process->leader == thread)
		process->leader = NULL;
	if (!--process->references)
		free(map_remove(&lives->processes, (uint32_t)process->pid));
}

/* Ends the thread's calls, tells of its end and frees it. */
static void retire(struct lives *lives, struct thread *thread, struct task_event event)
{
	tracker_leave_all(lives->tracker, thread,
			  event.change == TASK_DETACHED ? CALL_DETACHED : CALL_NO_RETURN,
			  event.time);
	tracker_task_event(lives->tracker, thread, event);
	unlist(lives, thread);
	leave_process(lives, thread);
	if (thread->task.descriptors)
		descriptors_release(thread->task.descriptors);
	memory_free(&thread->syscalls.early);
	free(thread->wait_state);
	free(thread);
}

static void retire_unseen(struct lives *lives, struct thread *thread, int status, uint64_t time)
{
	tracker_leave_all(lives->tracker, thread, CALL_LOST, time);
	retire(lives, thread,
	       (struct task_event){.change = TASK_EXITED, .time = time, .status = status});
}

static struct thread *add_thread(struct lives *lives, int32_t kernel_tid, struct task task)
{
	struct thread *thread = xcalloc(1, sizeof(*thread));

	thread->task = task;
	thread->task.serial = ++lives->tracker->serial;
	thread->task.comm[sizeof(task.comm) - 1] = '\0';
	thread->kernel_tid = kernel_tid;
	thread->life.status = -1;
	thread->life.process = join_process(lives, thread);
	list(lives, thread);
	return thread;
}

static void found(struct lives *lives, struct thread *thread, uint64_t time)
{
	const struct thread *leader = thread->life.process->leader;

	if (lives->tracker->descriptors)
		thread->task.descriptors = leader && leader != thread
						   ? descriptors_clone(leader->task.descriptors,
								       CLONE_FILES | CLONE_FS)
						   : descriptors_create();
	tracker_task_event(lives->tracker, thread,
			   (struct task_event){.change = TASK_FOUND, .time = time});
}

struct thread *lives_adopt(struct lives *lives, const struct record *record)
{
	uint32_t flags = lives->tracker->start.flags;
	int32_t tid = (int32_t)field_number(lives->common_pid, record);

	if (tid <= 0 || !(flags & START_ALL || (flags & START_FOLLOW && lives->tracker->had_loss)))
		return NULL;
	struct thread *thread =
		add_thread(lives, tid,
			   (struct task){.tid = tid, .pid = tid, .abi = lives->tracker->start.abi});

	found(lives, thread, record->time);
	return thread;
}

static void on_birth(void *context, struct thread *parent, const struct record *record)
{
	struct lives *lives = context;
	int32_t kernel_tid = (int32_t)field_number(lives->birth.pid, record);
	uint64_t flags = field_number(lives->birth.flags, record);
	struct thread *namesake = tracker_thread(lives->tracker, kernel_tid);

	if (!parent || parent == namesake ||
	    !(lives->tracker->start.flags & (START_FOLLOW | START_ALL)))
		return;
	/* A thread born while its process is being attached is found twice. */
	if (namesake && !lives->tracker->had_loss)
		return;
	if (namesake)
		retire_unseen(lives, namesake, -1, record->time);
	struct task task = parent->task;

	task.tid = parent->life.child_tid ? parent->life.child_tid : kernel_tid;
	parent->life.child_tid = 0;
	if (!(flags & CLONE_THREAD))
		task.pid = task.tid;
	if (!(flags & (CLONE_THREAD | CLONE_PARENT)))
		task.parent_pid = parent->task.pid;
	field_string(lives->birth.comm, record, task.comm, sizeof(task.comm));
	if (task.descriptors)
		task.descriptors = descriptors_clone(task.descriptors, flags);
	struct thread *child = add_thread(lives, kernel_tid, task);

	child->syscalls.newborn = true;
	tracker_task_event(lives->tracker, child,
			   (struct task_event){TASK_BORN, .time = record->time, .cpu = record->cpu,
					       .other = parent->task.tid});
}

static void on_rename(void *context, struct thread *running, const struct record *record)
{
	struct lives *lives = context;
	/* Some kernels leave out whose name it is. */
	struct thread *thread =
		lives->rename.pid.size
			? tracker_thread(lives->tracker,
					 (int32_t)field_number(lives->rename.pid, record))
			: running;

	if (thread)
		field_string(lives->rename.comm, record, thread->task.comm,
			     sizeof(thread->task.comm));
}

/* A thread that execs takes over the ids of its leader, which the kernel has ended. */
static void supersede(struct lives *lives, struct thread *thread, int32_t kernel_tid,
		      const struct record *record)
{
	struct thread *leader = tracker_thread(lives->tracker, kernel_tid);

	if (leader) {
		memcpy(thread->task.comm, leader->task.comm, sizeof(leader->task.comm));
		retire(lives, leader,
		       (struct task_event){TASK_SUPERSEDED, .time = record->time,
					   .cpu = record->cpu, .other = thread->task.tid});
	}
	unlist(lives, thread);
	thread->kernel_tid = kernel_tid;
	thread->task.tid = thread->task.pid;
	thread->life.process->leader = thread;
	list(lives, thread);
}

void lives_revive(struct thread *thread)
{
	thread->life.process->running += thread->life.ended;
	thread->life.ended = thread->life.killed = false;
	thread->life.status = -1;
}

static void on_exec(void *context, struct thread *thread, const struct record *record)
{
	struct lives *lives = context;
	int32_t kernel_tid = (int32_t)field_number(lives->exec.pid, record);
	struct thread *caller =
		tracker_thread(lives->tracker, (int32_t)field_number(lives->exec.old_pid, record));
	int32_t old_tid = caller ? caller->task.tid : 0;
	char path[4096];

	if (caller && caller->kernel_tid != kernel_tid) {
		supersede(lives, caller, kernel_tid, record);
		thread = caller;
	}
	if (!thread)
		return;
	const struct call *launch = thread->syscalls.launching ? thread->syscalls.open : NULL;
	struct process *process = thread->life.process;

	lives_revive(thread);
	process->in_exec = 0;
	process->last_signal = 0;
	field_string(lives->exec.path, record, path, sizeof(path));
	if (thread->task.descriptors)
		descriptors_exec(&thread->task);
	tracker_task_event(lives->tracker, thread,
			   (struct task_event){TASK_EXEC, .time = record->time, .cpu = record->cpu,
					       .other = old_tid, .path = path,
					       .launch_time = launch ? launch->start : 0});
}

static void on_exit_record(void *context, struct thread *thread, const struct record *record)
{
	struct lives *lives = context;

	if (!thread || thread->life.ended)
		return;
	syscall_calls_end_unseen_exec(lives->tracker, thread, record->time);
	struct process *process = thread->life.process;
	struct task_event event = {TASK_EXITED, .time = record->time, .cpu = record->cpu,
				   .status = ends_final_status(&lives->ends, thread, record->time)};

	tracker_leave_all(lives->tracker, thread, CALL_NO_RETURN, record->time);
	signals_release(lives->tracker, thread, record);
	if (event.status > 0 && WIFSIGNALED(event.status))
		signals_tell_fatal(lives->tracker, thread, WTERMSIG(event.status), record);
	thread->life.ended = true;
	process->running--;
	/* As with wait(), a leader ends last, and with the status of the process. */
	struct thread *leader = process->leader;
	bool last = !process->running && leader && leader->life.ended;

	/* An untraced thread's exec ends the leader too, and then goes on under its id. */
	bool may_go_on = thread == leader && thread->life.killed && event.status == -1;

	if (thread != leader)
		retire(lives, thread, event);
	if (last && !may_go_on)
		retire(lives, leader, event);
}

static void on_format(void *state, struct tep_event *event)
{
	struct lives *lives = state;

	lives->common_pid = field_find(event, "common_pid");
	if (event_is(event, "task", "task_newtask")) {
		lives->birth.pid = field_find(event, "pid");
		lives->birth.comm = field_find(event, "comm");
		lives->birth.flags = field_find(event, "clone_flags");
		tracker_bind(lives->tracker, event->id, on_birth, lives);
	} else if (event_is(event, "task", "task_rename")) {
		lives->rename.pid = field_find(event, "pid");
		lives->rename.comm = field_find(event, "newcomm");
		tracker_bind(lives->tracker, event->id, on_rename, lives);
	} else if (event_is(event, "sched", "sched_process_exec")) {
		lives->exec.path = field_find(event, "filename");
		lives->exec.pid = field_find(event, "pid");
		lives->exec.old_pid = field_find(event, "old_pid");
		tracker_bind(lives->tracker, event->id, on_exec, lives);
	} else if (event_is(event, "sched", "sched_process_exit")) {
		tracker_bind(lives->tracker, event->id, on_exit_record, lives);
	}
}

/* Its birth, its exec or its new name may have been among lost records. */
static void correct(struct lives *lives, struct thread *thread, const struct task *real)
{
	memcpy(thread->task.comm, real->comm, sizeof(real->comm));
	thread->task.abi = real->abi;
	if (thread->task.pid == real->pid || thread->life.ended)
		return;
	leave_process(lives, thread);
	thread->task.pid = real->pid;
	thread->task.parent_pid = real->parent_pid;
	thread->life.process = join_process(lives, thread);
}

static void announce(struct lives *lives, const struct note_thread *note, uint64_t time)
{
	struct task task = {
		.tid = note->tid,
		.pid = note->pid,
		.parent_pid = note->parent_pid,
		.abi = note->abi < ABI_COUNT ? note->abi : lives->tracker->start.abi,
	};

	struct thread *thread = tracker_thread(lives->tracker, note->kernel_tid);

	memcpy(task.comm, note->comm, sizeof(task.comm) - 1);
	if (thread) {
		correct(lives, thread, &task);
		return;
	}
	if (note->state == THREAD_CORRECTED)
		return;
	thread = add_thread(lives, note->kernel_tid, task);

	thread->hidden = note->state == THREAD_LAUNCHED;
	found(lives, thread, time);
}

static void seed_descriptor(struct lives *lives, const struct record *note, int32_t kernel_tid)
{
	struct thread *thread = tracker_thread(lives->tracker, kernel_tid);

	if (thread && thread->task.descriptors)
		descriptors_seed(thread->task.descriptors, note->data, note->size);
}

/* These notes name a thread by the id that the user sees. */
static void take_id_note(struct lives *lives, const struct record *note, struct note_id id)
{
	struct thread *thread = map_get(&lives->by_tid, (uint32_t)id.tid);

	if (!thread)
		return;
	if (note->value == NOTE_LOCAL_ID && (lives->tracker->start.flags & START_PID_NAMESPACE))
		thread->life.child_tid = id.value;
	else if (note->value == NOTE_DETACH)
		lives_detach(lives, thread, note->time);
	else if (note->value == NOTE_GONE)
		retire_unseen(lives, thread, ends_look_up(&lives->ends, thread, note->time),
			      note->time);
}

static void on_note(void *state, const struct record *note)
{
	struct lives *lives = state;
	struct note_thread thread;
	struct note_id id;

	if (note_read(note, NOTE_THREAD, &thread, sizeof(thread)))
		announce(lives, &thread, note->time);
	else if (note_read(note, NOTE_DESCRIPTOR, &id.tid, sizeof(id.tid)))
		seed_descriptor(lives, note, id.tid);
	else if (note_read(note, NOTE_LOCAL_ID, &id, sizeof(id)) ||
		 note_read(note, NOTE_DETACH, &id, sizeof(id)) ||
		 note_read(note, NOTE_GONE, &id, sizeof(id)))
		take_id_note(lives, note, id);
	else
		ends_take_note(&lives->ends, note);
}

void lives_detach(struct lives *lives, struct thread *thread, uint64_t time)
{
	retire(lives, thread, (struct task_event){TASK_DETACHED, .time = time});
}

void lives_detach_all(struct lives *lives, uint64_t time)
{
	size_t count;
	struct thread **threads = tracker_threads(lives->tracker, &count);

	for (size_t i = 0; i < count; i++) {
		int status = threads[i]->life.ended && !threads[i]->life.process->running
				     ? ends_look_up(&lives->ends, threads[i], time)
				     : -1;

		if (status >= 0)
			retire_unseen(lives, threads[i], status, time);
		else
			lives_detach(lives, threads[i], time);
	}
	free(threads);
}

static void on_lost(void *state)
{
	struct lives *lives = state;
	size_t cursor = 0;

	for (struct process *process; (process = map_next(&lives->processes, &cursor));)
		process->in_exec = 0;
	/* The command's execve may be among them. */
	cursor = 0;
	for (struct thread *thread; (thread = map_next(&lives->tracker->threads, &cursor));)
		thread->hidden = false;
}

static void *create(struct tracker *tracker)
{
	struct lives *lives = xcalloc(1, sizeof(*lives));

	lives->tracker = lives->ends.tracker = tracker;
	return lives;
}

static void destroy(void *state)
{
	struct lives *lives = state;

	map_free(&lives->processes, free);
	map_free(&lives->by_tid, NULL);
	ends_free(&lives->ends);
	free(lives);
}

const struct decoder life_decoder = {
	.create = create,
	.format = on_format,
	.note = on_note,
	.lost = on_lost,
	.destroy = destroy,
};
