#include "tracker/checkpoints.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "model/descriptors.h"
#include "syscalls/syscall.h"
#include "tracker/calls/syscall_calls.h"
#include "tracker/saver.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/frames.h"
#include "tracker/threads.h"
#include "wire/checkpoint.h"
#include "wire/probe_notes.h"

struct checkpoints {
	struct tracker *tracker;
	int32_t restoring_tid; /* whose syscall is open but not yet shown */
};

/* What is being saved, and the time that its notes get. */
struct saving {
	const struct notes *notes;
	const struct thread *thread;
	uint64_t time;
};

static void post_numbers(const struct saving *saving, enum note_type type, const uint64_t *numbers,
			 size_t count, const char *const *strings, size_t string_count)
{
	probe_note_post(saving->notes, (enum probe_note)type, saving->time, numbers, count, strings,
			string_count);
}

static void post_bytes(const struct saving *saving, enum note_type type, const void *head,
		       size_t head_size, struct span rest)
{
	const struct notes *notes = saving->notes;
	struct text note = {0};

	text_add(&note, head, head_size);
	text_add(&note, rest.data, rest.size);
	notes->post(notes->context, type, saving->time, note.data, note.len);
	text_free(&note);
}

static void save_descriptor(void *context, int fd, const struct description *description,
			    bool close_on_exec)
{
	const struct saving *saving = context;
	const struct description *shown = description ? description : &(struct description){0};
	const uint64_t numbers[] = {(uint32_t)saving->thread->kernel_tid, (uint32_t)fd,
				    (close_on_exec ? DESCRIPTOR_CLOSE_ON_EXEC : 0) |
					    (shown->deleted ? DESCRIPTOR_DELETED : 0) |
					    (shown->accepted ? DESCRIPTOR_ACCEPTED : 0),
				    shown->resolved};
	const char *const strings[] = {shown->name,  shown->detail, shown->protocol,
				       shown->local, shown->peer,   shown->ends};

	post_numbers(saving, NOTE_SAVED_DESCRIPTOR, numbers, SAVED_NUMBERS, strings, SAVED_STRINGS);
}

/* A descriptor may have been closed or used again since the call began. */
static void save_pins(struct saving *saving, const struct call *call, bool as_pinned)
{
	const struct call_descriptors *pinned = call->descriptors;

	for (unsigned i = 0; pinned && i < pinned->count; i++) {
		int fd = pinned->pins[i].fd;
		const struct slot *slot = descriptors_slot(call->task->descriptors, fd);
		const struct description *now = slot ? slot->description : NULL;

		if (now != pinned->pins[i].description)
			save_descriptor(saving, fd, as_pinned ? pinned->pins[i].description : now,
					slot && slot->close_on_exec);
	}
}

void checkpoints_save_pins(struct saver *saver, const struct call *call)
{
	struct saving saving = {&saver->notes, thread_of(call->task), call->start};

	save_pins(&saving, call, true);
	/* A note goes before a record of the same time. */
	saving.time++;
	save_pins(&saving, call, false);
}

static void save_inputs(const struct saving *saving, const struct call *call)
{
	struct note_memory head = {call->start, .kernel_tid = saving->thread->kernel_tid};
	const uint8_t *bytes = (const uint8_t *)call->memory.bytes.data;

	for (uint32_t i = 0; i < call->memory.count; i++) {
		const struct piece *piece = &call->memory.pieces[i];

		head.address = piece->address;
		head.flags = piece->flags;
		if (!(piece->flags & PIECE_AFTER))
			post_bytes(saving, NOTE_MEMORY, &head, sizeof(head),
				   (struct span){bytes + piece->offset, piece->size});
	}
}

static void save_frames(const struct saving *saving, const struct call *call)
{
	struct note_call_restored head = {saving->thread->kernel_tid, call->frames_cut,
					  call->frames_broken, call->found_blocked, 0};
	struct text keys = {0};

	for (uint32_t i = 0; i < call->frame_count; i++)
		text_add(&keys, &(uint64_t){frames_key(call->frames[i])}, sizeof(uint64_t));
	post_bytes(saving, NOTE_CALL_RESTORED, &head, sizeof(head),
		   (struct span){(const uint8_t *)keys.data, keys.len});
	text_free(&keys);
}

void checkpoints_post_inputs(const struct notes *notes, const struct call *call, uint64_t time)
{
	struct saving saving = {notes, thread_of(call->task), time};

	save_inputs(&saving, call);
	if (call->frame_count)
		save_frames(&saving, call);
}

static void save_syscall(const struct saving *saving, const struct call *call)
{
	uint64_t numbers[OPEN_NUMBERS] = {
		(uint32_t)saving->thread->kernel_tid, (uint32_t)call->nr,
		(call->timed ? OPEN_TIMED : 0) | (call->netlink.known ? OPEN_ON_NETLINK : 0) |
			(call->new_program ? OPEN_NEW_PROGRAM : 0) |
			(call->inner && call->inner == call->syscall ? OPEN_UNPACKED : 0),
		call->instruction, call->netlink.protocol};

	memcpy(&numbers[OPEN_ARGUMENTS], call->args, sizeof(call->args));
	post_numbers(saving, NOTE_OPEN_CALL, numbers, OPEN_NUMBERS,
		     (const char *[]){call->inner ? syscall_name(call->inner) : NULL}, 1);
	save_inputs(saving, call);
}

static void save_call(struct saver *saver, struct saving *saving, const struct call *call)
{
	saving->time = call->start;
	save_pins(saving, call, true);
	if (call->kind == CALL_SYSCALL) {
		save_syscall(saving, call);
	} else {
		saver_add(saver,
			  &(struct record){call->start, (const uint8_t *)call->entry_record.data,
					   .size = (uint32_t)call->entry_record.len,
					   .cpu = call->cpu});
		/* A note goes before a record of the same time. */
		saving->time++;
	}
	save_frames(saving, call);
	save_pins(saving, call, false);
}

static void save_thread(struct saver *saver, const struct thread *thread)
{
	const struct task *task = &thread->task;
	const struct thread *leader = thread->process->leader;
	struct saving saving = {&saver->notes, thread, 0};
	struct note_thread note = {thread->kernel_tid,
				   task->tid,
				   task->pid,
				   task->parent_pid,
				   task->abi,
				   .state = thread->hidden    ? THREAD_LAUNCHED
					    : thread->newborn ? THREAD_NEWBORN
							      : THREAD_RUNNING};

	memcpy(note.comm, task->comm, sizeof(note.comm));
	post_numbers(&saving, NOTE_SERIAL, &task->serial, 1, NULL, 0);
	notes_post(&saver->notes, NOTE_THREAD, &note, sizeof(note));
	/* A thread that is found after its leader shares the leader's table. */
	if (!leader || leader->ended || leader->task.serial >= task->serial)
		descriptors_each(task->descriptors, save_descriptor, &saving);
	for (const struct call *call = thread->top; call; call = call->parent)
		if (call->end == CALL_OPEN && (call == thread->syscall || call->entry_record.len))
			save_call(saver, &saving, call);
}

static void save(void *state, struct saver *saver)
{
	struct tracker *tracker = ((struct checkpoints *)state)->tracker;
	size_t count;
	struct thread **threads = threads_by_age(tracker, &count);

	for (size_t i = 0; i < count; i++)
		if (!threads[i]->ended)
			save_thread(saver, threads[i]);
	free(threads);
	post_numbers(&(struct saving){.notes = &saver->notes}, NOTE_SERIAL,
		     &(uint64_t){threads_next_serial(tracker, 0)}, 1, NULL, 0);
}

static char *copy_printable(const char *string)
{
	return *string && description_is_printable(string) ? xstrdup(string) : NULL;
}

static void restore_descriptor(struct tracker *tracker, const uint64_t *numbers,
			       const char *const *strings)
{
	struct thread *thread = threads_find(tracker, (int32_t)numbers[SAVED_THREAD]);
	struct description *description = NULL;

	if (!thread || !thread->task.descriptors)
		return;
	if (*strings[SAVED_NAME]) {
		description = description_create(xstrdup(strings[SAVED_NAME]));
		description->resolved = MIN(numbers[SAVED_RESOLVED], strlen(description->name));
		description->deleted = numbers[SAVED_FLAGS] & DESCRIPTOR_DELETED;
		description->accepted = numbers[SAVED_FLAGS] & DESCRIPTOR_ACCEPTED;
		description->detail = copy_printable(strings[SAVED_DETAIL]);
		description->protocol =
			tracker_own(tracker, copy_printable(strings[SAVED_PROTOCOL]));
		description->local = copy_printable(strings[SAVED_LOCAL]);
		description->peer = copy_printable(strings[SAVED_PEER]);
		description->ends = copy_printable(strings[SAVED_ENDS]);
	}
	descriptors_set(thread->task.descriptors, (int32_t)numbers[SAVED_FD], description,
			numbers[SAVED_FLAGS] & DESCRIPTOR_CLOSE_ON_EXEC, 0);
}

static void restore_syscall(struct checkpoints *self, const struct record *note,
			    const uint64_t *numbers, const char *inner)
{
	struct thread *thread = threads_find(self->tracker, (int32_t)numbers[OPEN_THREAD]);
	uint64_t flags = numbers[OPEN_FLAGS];

	if (!thread || thread->syscall)
		return;
	struct call *call =
		syscall_calls_reopen(self->tracker, thread, (int32_t)numbers[OPEN_NUMBER],
				     &numbers[OPEN_ARGUMENTS], note);

	call->timed = flags & OPEN_TIMED;
	call->new_program = flags & OPEN_NEW_PROGRAM;
	call->instruction = numbers[OPEN_INSTRUCTION];
	call->netlink =
		(struct netlink_socket){flags & OPEN_ON_NETLINK, (uint8_t)numbers[OPEN_NETLINK]};
	call->inner = syscall_by_name(inner);
	call->name = call->inner ? syscall_name(call->inner) : call->name;
	call->syscall = call->inner && flags & OPEN_UNPACKED ? call->inner : call->syscall;
	self->restoring_tid = thread->kernel_tid;
}

static void complete_call(struct checkpoints *self, const struct note_call_restored *head,
			  const struct record *note)
{
	struct thread *thread = threads_find(self->tracker, head->kernel_tid);
	struct call *call = thread ? thread->top : NULL;
	uint64_t key;

	if (!call)
		return;
	call->frame_count = 0;
	for (size_t at = sizeof(*head); at + sizeof(key) <= note->size; at += sizeof(key)) {
		memcpy(&key, note->data + at, sizeof(key));
		const struct frame *frame = frames_by_key(self->tracker, key);

		if (frame)
			call_frames_add(call, frame);
	}
	call->frames_cut = head->frames_cut;
	call->frames_broken = head->frames_broken;
	call->found_blocked = head->found_blocked;
	if (call == thread->syscall && self->restoring_tid == thread->kernel_tid &&
	    call->start == note->time && !call->settled) {
		call->settled = true;
		syscall_calls_show(self->tracker, thread);
	}
	self->restoring_tid = 0;
}

static void on_note(void *state, const struct record *note)
{
	struct checkpoints *self = state;
	struct note_call_restored restored;
	const char *strings[SAVED_STRINGS];
	uint64_t numbers[OPEN_NUMBERS];

	if (note->value == NOTE_SERIAL && probe_note_read(note, numbers, 1, NULL, 0))
		threads_next_serial(self->tracker, numbers[0]);
	else if (note->value == NOTE_SAVED_DESCRIPTOR &&
		 probe_note_read(note, numbers, SAVED_NUMBERS, strings, SAVED_STRINGS))
		restore_descriptor(self->tracker, numbers, strings);
	else if (note->value == NOTE_OPEN_CALL &&
		 probe_note_read(note, numbers, OPEN_NUMBERS, strings, 1))
		restore_syscall(self, note, numbers, strings[0]);
	else if (note_read(note, NOTE_CALL_RESTORED, &restored, sizeof(restored)))
		complete_call(self, &restored, note);
}

static void *create(struct tracker *tracker)
{
	struct checkpoints *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	return self;
}

const struct decoder checkpoints_decoder = {
	.create = create,
	.note = on_note,
	.save = save,
	.destroy = free,
};
