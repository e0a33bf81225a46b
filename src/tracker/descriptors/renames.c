#include "tracker/descriptors/renames.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/descriptors.h"
#include "syscalls/row.h"
#include "syscalls/set.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/threads.h"

#define PERIOD_NS (100 * NS_PER_MS)
/* With many files the period grows, so that asking takes about a hundredth of a CPU. */
#define PERIOD_PER_FILE_NS (NS_PER_MS / 2)

/* These name descriptors in memory. */
#define LISTING_CALLS "poll,ppoll,select,pselect6,sendmsg,sendmmsg,io_submit"

struct renames {
	struct tracker *tracker;
	struct syscall_set listing_calls;
	size_t room; /* a time, until which all of the thread's names have been checked */
	uint64_t seeded_at;
	uint64_t due;
	/* Of the round or the call at hand: */
	struct thread *thread;
	uint64_t time;
	uint64_t count;
};

static bool is_needed(const struct tracker *tracker)
{
	const struct tracker_options *options = tracker_options(tracker);

	return options->oracle && options->descriptors &&
	       tracker_start(tracker)->flags & START_NAMES_AS_OPENED;
}

static bool has_path(const struct description *description)
{
	return description->name[0] == '/' && !description->deleted;
}

static void ask(void *context, int fd, const struct description *description, bool close_on_exec)
{
	struct renames *self = context;
	const struct tracker_oracle *oracle = tracker_options(self->tracker)->oracle;
	const struct thread *thread = self->thread;

	(void)close_on_exec;
	if (!has_path(description))
		return;
	self->count++;
	oracle->check_name(
		oracle->context, &thread->task,
		(struct note_renamed){self->time, .descriptor = {thread->kernel_tid, fd, 0}},
		description->name);
}

static void on_tick(void *state, uint64_t time)
{
	struct renames *self = state;

	if (time < self->due || !is_needed(self->tracker))
		return;
	self->time = time;
	self->count = 0;
	for (size_t cursor = 0; (self->thread = threads_next(self->tracker, &cursor));) {
		const struct thread *leader = self->thread->process->leader;

		if (!leader || leader == self->thread || leader->ended)
			descriptors_each(self->thread->task.descriptors, ask, self);
	}
	self->due = time + MAX(PERIOD_NS, self->count * PERIOD_PER_FILE_NS);
}

/* /proc may already show what such a call does, which must not count twice. */
static bool is_being_changed(const struct tracker *tracker, const struct process *process)
{
	size_t cursor = 0;

	for (const struct thread *thread; (thread = threads_next(tracker, &cursor));)
		if (thread->process == process && thread->syscall &&
		    descriptors_change_names(thread->syscall))
			return true;
	return false;
}

/* Returns until when the name needs no further check. */
static uint64_t check(struct renames *self, int fd, struct description *description)
{
	const struct tracker_options *options = tracker_options(self->tracker);
	const struct thread *thread = self->thread;

	if (!has_path(description))
		return UINT64_MAX;
	if (self->time > MAX(description->checked_at, description->named_until)) {
		struct name_question question = {
			&thread->task, fd, description->name,
			.since = description->named_until ?: self->seeded_at,
			.is_new = description->named_until && !description->checked_at};

		description->named_until = options->oracle->name_held_until(
			options->oracle->context, &question, &description->checked_at);
		if (description->named_until <= self->time)
			ask(self, fd, description, false);
	}
	if (self->time < description->named_until ||
	    is_being_changed(self->tracker, thread->process))
		return description->named_until;
	description->doubted_call = self->time;
	if (options->annotations)
		notes_post(options->annotations, NOTE_NAME_DOUBTED,
			   &(struct note_descriptor){thread->kernel_tid, fd, 0},
			   sizeof(struct note_descriptor));
	return 0;
}

static void check_listed(void *context, int fd, const struct description *description,
			 bool close_on_exec)
{
	struct renames *self = context;
	uint64_t *checked_until = thread_room(self->thread, self->room);

	(void)close_on_exec;
	if (has_path(description)) {
		const struct slot *slot = descriptors_slot(self->thread->task.descriptors, fd);
		uint64_t until = check(self, fd, slot->description);

		*checked_until = MIN(*checked_until, until);
	}
}

void renames_check_call(void *state, struct thread *thread, const struct call *call)
{
	struct renames *self = state;
	const struct call_descriptors *pinned = call->descriptors;
	uint64_t *checked_until = thread_room(thread, self->room);

	if (!is_needed(self->tracker) || !call->syscall || thread->hidden)
		return;
	self->thread = thread;
	self->time = call->start;
	for (unsigned i = 0; pinned && i < pinned->count; i++)
		check(self, pinned->pins[i].fd, pinned->pins[i].description);
	if (syscall_row(call->syscall)->result == RET_FD)
		*checked_until = 0;
	if (call->start < *checked_until || !syscall_set_has(&self->listing_calls, call->syscall))
		return;
	*checked_until = call->start + PERIOD_NS;
	descriptors_each(thread->task.descriptors, check_listed, self);
}

static void take_doubt(const struct renames *self, const struct record *note)
{
	struct note_descriptor doubted;
	const struct thread *thread = note_read(note, NOTE_NAME_DOUBTED, &doubted, sizeof(doubted))
					      ? threads_find(self->tracker, doubted.kernel_tid)
					      : NULL;
	const struct slot *slot =
		thread ? descriptors_slot(thread->task.descriptors, doubted.fd) : NULL;

	if (slot && slot->description)
		slot->description->doubted_call = note->time;
}

static void take_name(struct renames *self, const struct record *note)
{
	struct note_renamed head;

	if (!note_read(note, NOTE_RENAMED, &head, sizeof(head)) || note->size == sizeof(head) ||
	    note->data[note->size - 1])
		return;
	const char *before = (const char *)note->data + sizeof(head);
	const char *name = before + strlen(before) + 1;
	struct thread *thread = threads_find(self->tracker, head.descriptor.kernel_tid);
	const struct slot *slot =
		thread ? descriptors_slot(thread->task.descriptors, head.descriptor.fd) : NULL;

	if (name == (const char *)note->data + note->size || !*name || !slot ||
	    !slot->description || slot->since > head.asked_at ||
	    strcmp(slot->description->name, before) != 0 ||
	    is_being_changed(self->tracker, thread->process))
		return;
	struct description *renamed = description_create(xstrdup(name));

	renamed->resolved = strlen(name);
	renamed->deleted = head.descriptor.flags & DESCRIPTOR_DELETED;
	renamed->detail = slot->description->detail ? xstrdup(slot->description->detail) : NULL;
	descriptors_set(thread->task.descriptors, head.descriptor.fd, renamed, slot->close_on_exec,
			slot->since);
	renamed->named_until = note->time;
}

static void on_note(void *state, const struct record *note)
{
	if (note->value == NOTE_DESCRIPTOR)
		((struct renames *)state)->seeded_at = note->time;
	take_doubt(state, note);
	take_name(state, note);
}

static void *create(struct tracker *tracker)
{
	struct renames *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	self->room = tracker_reserve_room(tracker, sizeof(uint64_t));
	syscall_set_parse(&self->listing_calls, LISTING_CALLS, &(struct error){0});
	return self;
}

const struct decoder renames_decoder = {
	.create = create,
	.note = on_note,
	.tick = on_tick,
	.destroy = free,
};
