#include "tracker/descriptors/renames.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/threads.h"

#define PERIOD_NS (100 * NS_PER_MS)
/* With many files the period grows, so that asking takes about a hundredth of a CPU. */
#define PERIOD_PER_FILE_NS (NS_PER_MS / 2)

struct renames {
	struct tracker *tracker;
	uint64_t due;
	/* Of the round at hand: */
	const struct thread *thread;
	uint64_t time;
	uint64_t count;
};

static void ask(void *context, int fd, const struct description *description, bool close_on_exec)
{
	struct renames *self = context;
	const struct tracker_oracle *oracle = tracker_options(self->tracker)->oracle;
	const struct thread *thread = self->thread;

	(void)close_on_exec;
	if (description->name[0] != '/' || description->deleted)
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
	const struct tracker_options *options = tracker_options(self->tracker);

	if (time < self->due || !options->oracle || !options->descriptors ||
	    tracker_start(self->tracker)->flags & START_BPF_CAPTURE)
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

static void on_note(void *state, const struct record *note)
{
	struct renames *self = state;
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
}

static void *create(struct tracker *tracker)
{
	return xmemdup(&(struct renames){.tracker = tracker}, sizeof(struct renames));
}

const struct decoder renames_decoder = {
	.create = create,
	.note = on_note,
	.tick = on_tick,
	.destroy = free,
};
