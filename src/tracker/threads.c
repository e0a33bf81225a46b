#include "tracker/threads.h"

#include <sched.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "tracker/nesting.h"
#include "tracker/tracker_state.h"

struct thread *threads_find(struct tracker *tracker, int32_t kernel_tid)
{
	if (!tracker->recent || tracker->recent->kernel_tid != kernel_tid)
		tracker->recent = map_get(&tracker->threads, (uint32_t)kernel_tid);
	return tracker->recent;
}

struct thread *threads_find_local(const struct tracker *tracker, int32_t tid)
{
	return map_get(&tracker->local_threads, (uint32_t)tid);
}

struct thread *threads_next(const struct tracker *tracker, size_t *cursor)
{
	return map_next(&tracker->threads, cursor);
}

static int by_age(const void *a, const void *b)
{
	uint64_t left = (*(struct thread *const *)a)->task.serial;
	uint64_t right = (*(struct thread *const *)b)->task.serial;

	return (left > right) - (left < right);
}

struct thread **threads_by_age(const struct tracker *tracker, size_t *count)
{
	struct thread **threads = xcalloc(tracker->threads.count, sizeof(struct thread *));
	size_t cursor = 0;

	for (*count = 0; *count < tracker->threads.count; (*count)++)
		threads[*count] = threads_next(tracker, &cursor);
	qsort(threads, *count, sizeof(struct thread *), by_age);
	return threads;
}

static struct process *join_process(struct tracker *tracker, struct thread *thread)
{
	struct process *process = map_get(&tracker->processes, (uint32_t)thread->task.pid);

	if (!process) {
		process = xcalloc(1, sizeof(*process));
		*process = (struct process){.pid = thread->task.pid, .status = -1};
		map_put(&tracker->processes, (uint32_t)process->pid, process);
	}
	process->references++;
	process->running++;
	if (thread->task.tid == process->pid)
		process->leader = thread;
	return process;
}

static void unlist(struct tracker *tracker, struct thread *thread)
{
	map_remove(&tracker->threads, (uint32_t)thread->kernel_tid);
	if (map_get(&tracker->local_threads, (uint32_t)thread->task.tid) == thread)
		map_remove(&tracker->local_threads, (uint32_t)thread->task.tid);
	tracker->recent = NULL;
}

static void list(struct tracker *tracker, struct thread *thread)
{
	map_put(&tracker->threads, (uint32_t)thread->kernel_tid, thread);
	map_put(&tracker->local_threads, (uint32_t)thread->task.tid, thread);
}

static void leave_process(struct tracker *tracker, struct thread *thread)
{
	struct process *process = thread->process;

	process->running -= !thread->ended;
	if (process->leader == thread)
		process->leader = NULL;
	if (!--process->references)
		free(map_remove(&tracker->processes, (uint32_t)process->pid));
}

struct thread *threads_add(struct tracker *tracker, int32_t kernel_tid, struct task task)
{
	struct thread *thread = xcalloc(1, tracker->thread_size);

	thread->task = task;
	thread->task.serial = ++tracker->serial;
	thread->task.comm[sizeof(task.comm) - 1] = '\0';
	thread->kernel_tid = kernel_tid;
	thread->status = -1;
	thread->process = join_process(tracker, thread);
	list(tracker, thread);
	return thread;
}

uint64_t threads_next_serial(struct tracker *tracker, uint64_t at_least)
{
	if (at_least > tracker->serial && at_least < UINT64_MAX / 2)
		tracker->serial = at_least - 1;
	return tracker->serial + 1;
}

void threads_give_descriptors(struct tracker *tracker, struct thread *thread)
{
	const struct thread *leader = thread->process->leader;

	if (!thread->task.descriptors && tracker->options.descriptors &&
	    (tracker->start.flags & START_DESCRIPTORS))
		thread->task.descriptors = leader && leader != thread
						   ? descriptors_clone(leader->task.descriptors,
								       CLONE_FILES | CLONE_FS)
						   : descriptors_create();
}

void threads_tell_found(struct tracker *tracker, struct thread *thread, uint64_t time)
{
	threads_give_descriptors(tracker, thread);
	tracker_task_event(tracker, thread,
			   (struct task_event){.change = TASK_FOUND, .time = time});
}

struct thread *threads_adopt(struct tracker *tracker, const struct record *record)
{
	uint32_t flags = tracker->start.flags;
	int32_t tid = record_thread(record);

	if (tid <= 0 ||
	    !(flags & START_ALL || (flags & START_FOLLOW && tracker->position.had_loss)))
		return NULL;
	struct thread *thread = threads_add(
		tracker, tid, (struct task){.tid = tid, .pid = tid, .abi = tracker->start.abi});

	threads_tell_found(tracker, thread, record->time);
	return thread;
}

void threads_move(struct tracker *tracker, struct thread *thread, int32_t pid)
{
	leave_process(tracker, thread);
	thread->task.pid = pid;
	thread->process = join_process(tracker, thread);
}

void threads_promote(struct tracker *tracker, struct thread *thread, int32_t kernel_tid)
{
	unlist(tracker, thread);
	thread->kernel_tid = kernel_tid;
	thread->task.tid = thread->task.pid;
	thread->process->leader = thread;
	list(tracker, thread);
}

void threads_revive(struct thread *thread)
{
	thread->process->running += thread->ended;
	thread->ended = thread->killed = thread->quits = false;
	thread->status = -1;
}

void threads_retire(struct tracker *tracker, struct thread *thread, struct task_event event)
{
	tracker_leave_all(tracker, thread,
			  event.change == TASK_DETACHED ? CALL_DETACHED : CALL_NO_RETURN,
			  event.time);
	tracker_task_event(tracker, thread, event);
	unlist(tracker, thread);
	leave_process(tracker, thread);
	if (thread->task.descriptors)
		descriptors_release(thread->task.descriptors);
	free(thread);
}

void threads_detach(struct tracker *tracker, struct thread *thread, uint64_t time)
{
	threads_retire(tracker, thread, (struct task_event){TASK_DETACHED, .time = time});
}
