#include "tracker/waiting/user_locks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/nesting.h"
#include "tracker/saver.h"
#include "tracker/threads.h"
#include "tracker/waiting/lock_names.h"
#include "wire/lock_notes.h"

/* A deadlock that holds, for checkpoints. */
struct standing_deadlock {
	struct note_mutex_wait *waits;
	size_t count;
	size_t traced; /* of the waits, those that were open calls */
	uint64_t time;
};

struct user_locks {
	struct tracker *tracker;
	size_t room; /* of a struct lock */
	bool on;
	struct standing_deadlock *deadlocks;
	size_t deadlock_count;
	struct {
		int *items;
		size_t count;
	} entries; /* the formats that bring a syscall's memory later, until they are bound */
};

/* The holder is settled as the wait begins, because it may have ended before the wait does. */
static void see_call(void *context, struct thread *thread)
{
	struct user_locks *locks = context;
	struct call *call = thread ? thread->syscall : NULL;
	struct futex_wait wait;

	if (!call || call->args_unknown || !futex_wait_from(&wait, call->name, call->args))
		return;
	struct lock *lock = thread_room(thread, locks->room);

	if (!call->lock)
		*lock = (struct lock){
			wait.address,
			lock_names_variable(locks->tracker, thread->task.pid, wait.address),
			.kind = LOCK_FUTEX};
	call->lock = lock;
	struct mutex_owner owner = mutex_owner(
		&wait, call->abi, memory_at(&call->memory, MEMORY_BEFORE, wait.address));

	if (!owner.id || lock->holder)
		return;
	lock->kind = LOCK_MUTEX;
	lock_names_holder(locks->tracker, thread, owner, lock);
}

static void on_entry(void *context, struct thread *thread, const struct record *record)
{
	(void)record;
	see_call(context, thread);
}

/* A trace that does not follow locks pays nothing for them. */
static void bind_entries(struct user_locks *locks)
{
	while (locks->on && locks->entries.count)
		tracker_bind(locks->tracker, locks->entries.items[--locks->entries.count], on_entry,
			     locks);
}

static void add_entry(struct user_locks *locks, int id)
{
	ARRAY_PUSH(locks->entries.items, locks->entries.count, id);
	bind_entries(locks);
}

/* The thread whose open call is the wait that /proc showed; or NULL. */
static struct thread *thread_in(const struct user_locks *locks, const struct note_mutex_wait *wait)
{
	struct thread *thread = threads_find_local(locks->tracker, wait->tid);
	const struct call *call = thread ? thread->syscall : NULL;

	return call && call->lock && call->lock->address == wait->address &&
			       call->start <= wait->seen
		       ? thread
		       : NULL;
}

static void set_holder(struct lock *lock, const struct note_mutex_wait *wait)
{
	lock->kind = LOCK_MUTEX;
	lock->holder = wait->holder;
	memcpy(lock->holder_comm, wait->holder_comm, sizeof(lock->holder_comm) - 1);
}

static void add_late_holder(const struct user_locks *locks, const struct note_mutex_wait *wait)
{
	struct thread *thread = thread_in(locks, wait);

	if (thread && !thread->syscall->lock->holder)
		set_holder(thread_room(thread, locks->room), wait);
}

static void tell_deadlock(const struct user_locks *locks, const struct record *note)
{
	struct note_mutex_wait wait;
	size_t count = note->size / sizeof(wait);
	struct deadlock_member *members = xcalloc(count + 1, sizeof(*members));

	for (size_t i = 0; i < count; i++) {
		memcpy(&wait, note->data + i * sizeof(wait), sizeof(wait));
		const struct thread *thread = thread_in(locks, &wait);

		add_late_holder(locks, &wait);
		members[i] = (struct deadlock_member){
			.tid = wait.tid,
			.pid = wait.pid,
			.lock.address = wait.address,
			.lock.name = lock_names_variable(locks->tracker, wait.pid, wait.address),
			.owner = wait.owner,
			.call = thread ? thread->syscall : NULL,
		};
		memcpy(members[i].comm, wait.comm, sizeof(wait.comm) - 1);
		set_holder(&members[i].lock, &wait);
	}
	if (count)
		SINK_CALL(tracker_options(locks->tracker)->sink, deadlock,
			  &(struct deadlock){members, count});
	free(members);
}

static size_t count_traced(const struct user_locks *locks, const struct standing_deadlock *deadlock)
{
	size_t count = 0;

	for (size_t i = 0; i < deadlock->count; i++)
		count += thread_in(locks, &deadlock->waits[i]) != NULL;
	return count;
}

static void keep_deadlock(struct user_locks *locks, const struct record *note)
{
	struct standing_deadlock deadlock = {xmemdup(note->data, note->size),
					     note->size / sizeof(*deadlock.waits),
					     .time = note->time};

	deadlock.traced = count_traced(locks, &deadlock);
	ARRAY_PUSH(locks->deadlocks, locks->deadlock_count, deadlock);
}

static void forget_deadlocks_of(struct user_locks *locks, int32_t tid)
{
	size_t kept = 0;

	for (size_t i = 0; i < locks->deadlock_count; i++) {
		struct standing_deadlock deadlock = locks->deadlocks[i];
		bool is_member = false;

		for (size_t at = 0; at < deadlock.count; at++)
			is_member |= deadlock.waits[at].tid == tid;
		if (is_member)
			free(deadlock.waits);
		else
			locks->deadlocks[kept++] = deadlock;
	}
	locks->deadlock_count = kept;
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	if (event->change >= TASK_SUPERSEDED)
		forget_deadlocks_of(state, thread->task.tid);
}

static void save_holder(const struct notes *notes, const struct call *call)
{
	struct note_mutex_wait wait = {call->start, call->lock->address, call->task->tid,
				       call->task->pid, .holder = call->lock->holder};

	memcpy(wait.holder_comm, call->lock->holder_comm, sizeof(wait.holder_comm));
	/* Just after the notes that open the call. */
	notes->post(notes->context, NOTE_MUTEX_WAIT, call->start + 1, &wait, sizeof(wait));
}

/* The search through /proc tells of each holder and each deadlock only once. */
static void save(void *state, struct saver *saver)
{
	const struct user_locks *locks = state;
	size_t cursor = 0;

	for (struct thread *thread; locks->on && (thread = threads_next(locks->tracker, &cursor));)
		if (thread->syscall && thread->syscall->lock && thread->syscall->lock->holder)
			save_holder(&saver->notes, thread->syscall);
	for (size_t i = 0; i < locks->deadlock_count; i++) {
		const struct standing_deadlock *deadlock = &locks->deadlocks[i];

		if (count_traced(locks, deadlock) >= deadlock->traced ||
		    tracker_position(locks->tracker)->had_loss)
			saver->notes.post(saver->notes.context, NOTE_DEADLOCK, deadlock->time,
					  deadlock->waits,
					  deadlock->count * sizeof(*deadlock->waits));
	}
}

static void on_note(void *state, const struct record *note)
{
	struct user_locks *locks = state;
	struct note_capture capture;
	struct note_mutex_wait wait;

	if (note->value == NOTE_LOCKS) {
		locks->on = true;
		tracker_on_syscall(locks->tracker, see_call, locks);
	}
	bind_entries(locks);
	if (note_read(note, NOTE_CAPTURE, &capture, sizeof(capture)) &&
	    capture.role == CAPTURE_ENTRY)
		add_entry(locks, capture.event_id);
	if (!locks->on)
		return;
	if (note_read(note, NOTE_MUTEX_WAIT, &wait, sizeof(wait)))
		add_late_holder(locks, &wait);
	if (note_read(note, NOTE_UNLOCKED, &wait, sizeof(wait)))
		forget_deadlocks_of(locks, wait.tid);
	if (note->value == NOTE_DEADLOCK) {
		tell_deadlock(locks, note);
		keep_deadlock(locks, note);
	}
}

static void *create(struct tracker *tracker)
{
	struct user_locks *locks = xcalloc(1, sizeof(*locks));

	locks->tracker = tracker;
	locks->room = tracker_reserve_room(tracker, sizeof(struct lock));
	return locks;
}

static void destroy(void *state)
{
	struct user_locks *locks = state;

	for (size_t i = 0; i < locks->deadlock_count; i++)
		free(locks->deadlocks[i].waits);
	free(locks->deadlocks);
	free(locks->entries.items);
	free(locks);
}

const struct decoder user_locks_decoder = {
	.create = create,
	.note = on_note,
	.task = on_task,
	.save = save,
	.destroy = destroy,
};
