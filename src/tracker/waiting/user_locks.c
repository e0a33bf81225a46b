#include "tracker/waiting/user_locks.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "tracker/probes/nesting.h"
#include "tracker/threads.h"
#include "tracker/waiting/lock_names.h"
#include "wire/lock_notes.h"

struct user_locks {
	struct tracker *tracker;
	size_t room; /* of a struct lock */
	bool on;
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
	else if (note->value == NOTE_DEADLOCK)
		tell_deadlock(locks, note);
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
	free(((struct user_locks *)state)->entries.items);
	free(state);
}

const struct decoder user_locks_decoder = {
	.create = create,
	.note = on_note,
	.destroy = destroy,
};
