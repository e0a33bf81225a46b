#include "recording/thinning.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/units.h"
#include "recording/stripping.h"
#include "syscalls/inner.h"
#include "syscalls/roles.h"
#include "tracker/checkpoints.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/threads.h"

#define WAIT_MAX_NS (250 * NS_PER_MS)
#define QUEUE_MAX ((size_t)8 << 20)

enum call_part {
	PART_UNKNOWN,
	PART_NONE,    /* of no syscall */
	PART_OPENING, /* may come before its call is open */
	PART_OF_CALL,
	PART_STACK, /* belongs to the record before it */
};

/* Followed by the record's bytes. A place counts the bytes that the queue has ever taken. */
struct queued {
	struct record record;
	uint64_t previous; /* the place of an earlier record of the same call that waits, or 0 */
	uint64_t serial;   /* of its thread */
	bool waits;
	uint8_t share; /* enum call_share */
	uint8_t part;
};

/* Of the thread's open call, or else its last one. */
struct thread_calls {
	uint64_t last; /* the place of its newest record that waits, or 0 */
	enum call_share share;
	bool in_call;
	bool wrote_part;
	bool owes_inputs; /* should it be shown after all */
};

struct thinning {
	struct sink sink;
	struct record_sink out;
	struct notes notes;
	struct syscall_set needed;
	struct map threads; /* by serial */
	struct text queue;
	uint64_t base;		       /* the place of the queue's first byte */
	uint64_t head;		       /* that of the oldest record in it */
	uint8_t parts[UINT16_MAX + 1]; /* by format */
};

static struct queued *queued_at(const struct thinning *self, uint64_t place)
{
	return (struct queued *)(void *)(self->queue.data + (place - self->base));
}

static size_t span_of(const struct record *record)
{
	return sizeof(struct queued) + roundup((size_t)record->size, sizeof(uint64_t));
}

static uint64_t enqueue(struct thinning *self, const struct record *record)
{
	uint64_t place = self->base + self->queue.len;
	struct queued *queued = (void *)text_reserve(&self->queue, span_of(record));

	*queued = (struct queued){*record, .share = SHARE_ALL};
	if (record->size)
		memcpy(queued + 1, record->data, record->size);
	self->queue.len += span_of(record);
	return place;
}

static void settle(const struct thinning *self, struct thread_calls *calls)
{
	for (; calls->last; calls->last = queued_at(self, calls->last)->previous) {
		queued_at(self, calls->last)->waits = false;
		queued_at(self, calls->last)->share = calls->share;
	}
}

static enum call_part part_of_format(struct thinning *self, const struct tracker *tracker,
				     uint16_t id)
{
	const struct tep_event *event = self->parts[id] ? NULL : tracker_event(tracker, id);

	if (event && !strcmp(event->system, "syscalls"))
		self->parts[id] = strstr(event->name, "_enter_") ? PART_OPENING : PART_OF_CALL;
	else if (event)
		self->parts[id] = strcmp(event->system, "ftrace") ? PART_NONE : PART_STACK;
	return self->parts[id] ? self->parts[id] : PART_NONE;
}

/* Whose call a note has some memory of, or 0. */
static int32_t thread_of_note(const struct record *note)
{
	struct note_memory head;

	return note_read(note, NOTE_MEMORY, &head, sizeof(head)) ||
			       note_read(note, NOTE_BLOCKED_STACK, &head, sizeof(head))
		       ? head.kernel_tid
		       : 0;
}

static enum call_part part_of(struct thinning *self, const struct tracker *tracker,
			      const struct record *record)
{
	struct note_capture probe;

	if (record->kind == RECORD_TRACEFS)
		return part_of_format(self, tracker, record_format(record));
	if (record->kind != RECORD_NOTE)
		return record->kind == RECORD_EVENT && record_head(record)->kind <= EVENT_CALL
			       ? PART_OF_CALL
			       : PART_NONE;
	if (note_read(record, NOTE_CAPTURE, &probe, sizeof(probe)) &&
	    probe.role != CAPTURE_EXIT_CODE)
		self->parts[probe.event_id] =
			probe.role == CAPTURE_ENTRY ? PART_OPENING : PART_OF_CALL;
	return thread_of_note(record) ? PART_OF_CALL : PART_NONE;
}

/* A thread that is new here may be inside a call that a note has opened. */
static struct thread_calls *calls_of(struct thinning *self, const struct thread *thread)
{
	struct thread_calls *calls = map_get(&self->threads, thread->task.serial);

	if (!calls) {
		calls = xcalloc(1, sizeof(*calls));
		calls->in_call = thread->syscall || thread->newborn;
		calls->share = calls->in_call ? SHARE_NUMBERS : SHARE_NONE;
		map_put(&self->threads, thread->task.serial, calls);
	}
	return calls;
}

/* How much of a call must stay for the tracker's sake, and that of the descriptors' names. */
static enum call_share share_needed(const struct thinning *self, const struct thread *thread,
				    const struct record *event)
{
	const struct capture_record *head = record_head(event);
	const struct syscall *syscall = syscall_by_number(thread->task.abi, head->value);
	int64_t result = head->kind == EVENT_CALL ? event_call_result(head)->result : 0;

	if (!syscall || !syscall_set_has(&self->needed, syscall))
		return SHARE_NONE;
	return syscall_is_outer(syscall) || (descriptors_need_memory(syscall) &&
					     (result >= 0 || result == -EINPROGRESS))
		       ? SHARE_NAMES
		       : SHARE_NUMBERS;
}

static void see_event(const struct thinning *self, struct thread_calls *calls,
		      const struct thread *thread, const struct record *event)
{
	const struct event_exit *exit = (const struct event_exit *)record_head(event);

	if (exit->head.kind != EVENT_EXIT)
		calls->share = MAX(calls->share, share_needed(self, thread, event));
	else if (!calls->in_call)
		calls->share = MAX(calls->share, SHARE_NUMBERS);
	else if (calls->share == SHARE_NAMES && exit->result < 0 && exit->result != -EINPROGRESS)
		calls->share = SHARE_NUMBERS;
	if (thread->tells_socket && exit->head.kind != EVENT_ENTRY)
		calls->share = MAX(calls->share, SHARE_NAMES);
	calls->owes_inputs |= thread->launching;
}

static void pay_inputs(struct thinning *self, struct thread_calls *calls, const struct call *call,
		       uint64_t time)
{
	if (calls->owes_inputs && calls->share == SHARE_ALL) {
		checkpoints_post_inputs(&self->notes, call, time);
		calls->owes_inputs = false;
	}
}

static void join_call(struct thinning *self, const struct thread *thread, enum call_part part,
		      const struct record *record, uint64_t place)
{
	struct thread_calls *calls = calls_of(self, thread);
	struct queued *queued = queued_at(self, place);
	bool in_call =
		thread->syscall || part == PART_OPENING || (part == PART_STACK && calls->last);

	calls->wrote_part = part == PART_STACK ? calls->wrote_part : part != PART_NONE;
	if (!calls->wrote_part)
		return;
	if (record->kind == RECORD_EVENT)
		see_event(self, calls, thread, record);
	*queued = (struct queued){*record, calls->last, thread->task.serial, true, .part = part};
	calls->last = place;
	calls->in_call = in_call;
	if (calls->share == SHARE_ALL || !in_call)
		settle(self, calls);
	if (thread->syscall)
		pay_inputs(self, calls, thread->syscall, record->time);
	if (!in_call)
		*calls = (struct thread_calls){.wrote_part = true};
}

static void give(const struct thinning *self, struct queued *queued)
{
	struct record record = queued->record;

	record.data = (const uint8_t *)(queued + 1);
	if (queued->share == SHARE_NONE)
		return;
	if (queued->share != SHARE_ALL && record.kind == RECORD_EVENT)
		record.size =
			(uint32_t)strip_call((void *)(queued + 1), record.size, queued->share);
	else if (queued->share == SHARE_NUMBERS ||
		 (queued->share == SHARE_NAMES &&
		  (queued->part == PART_STACK || record.value == NOTE_BLOCKED_STACK)))
		return;
	self->out.record(self->out.context, &record);
}

/* Returns the time of the oldest record that still waits, or 0. */
static uint64_t release(struct thinning *self, uint64_t overdue)
{
	uint64_t end = self->base + self->queue.len;
	uint64_t waiting = 0;

	while (self->head < end && !waiting) {
		struct queued *first = queued_at(self, self->head);
		struct thread_calls *calls =
			first->waits ? map_get(&self->threads, first->serial) : NULL;

		if (calls && first->record.time >= overdue && end - self->head < QUEUE_MAX / 2) {
			waiting = MAX(first->record.time, 1);
			continue;
		}
		if (calls) {
			calls->share = MAX(calls->share, SHARE_NUMBERS);
			calls->owes_inputs = true;
			settle(self, calls);
		}
		give(self, first);
		self->head += span_of(&first->record);
	}
	if (self->head > self->base && self->head - self->base >= end - self->head) {
		memmove(self->queue.data, queued_at(self, self->head), end - self->head);
		self->queue.len = end - self->head;
		self->base = self->head;
	}
	return waiting;
}

/* The command's arguments are written with its execve, if that is shown. */
void thinning_add(struct thinning *self, struct tracker *tracker, const struct record *record)
{
	bool is_note = record->kind == RECORD_NOTE;

	if (is_note && record->value == NOTE_LAUNCH)
		return;
	enum call_part part = part_of(self, tracker, record);
	uint64_t place = enqueue(self, record);
	const struct thread *thread =
		part != PART_NONE || record->kind == RECORD_TRACEFS
			? threads_find(tracker,
				       is_note ? thread_of_note(record) : record_thread(record))
			: NULL;

	if (thread)
		join_call(self, thread, part, record, place);
	else if (part != PART_NONE)
		queued_at(self, place)->share = SHARE_NUMBERS;
	if (self->queue.len > QUEUE_MAX)
		release(self, 0);
}

void thinning_advance(struct thinning *self, uint64_t time)
{
	uint64_t waiting = release(self, time - MIN(time, WAIT_MAX_NS));

	self->out.advance(self->out.context, waiting ? waiting : time);
}

void thinning_drain(struct thinning *self)
{
	release(self, UINT64_MAX);
}

bool thinning_hides(struct thinning *self, struct tracker *tracker, const struct record *record)
{
	const struct thread *thread =
		record->kind == RECORD_NOTE ? threads_find(tracker, thread_of_note(record)) : NULL;
	struct thread_calls *calls = thread ? calls_of(self, thread) : NULL;

	if (!calls || calls->share >= SHARE_NAMES)
		return false;
	calls->owes_inputs = true;
	return true;
}

/* The sinks see a call before its event comes here, so inputs are owed only for an earlier one. */
static void on_shown(struct sink *sink, const struct call *call)
{
	struct thinning *self = (struct thinning *)sink;

	if (call->kind != CALL_SYSCALL || call->uring)
		return;
	struct thread_calls *calls = calls_of(self, thread_of(call->task));

	calls->share = SHARE_ALL;
	settle(self, calls);
	pay_inputs(self, calls, call, call->finish);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct thinning *self = (struct thinning *)sink;
	struct thread_calls *calls = NULL;

	if (event->change >= TASK_SUPERSEDED)
		calls = map_remove(&self->threads, event->task->serial);
	if (calls)
		settle(self, calls);
	free(calls);
}

static void post(void *context, enum note_type type, uint64_t time, const void *payload,
		 size_t size)
{
	enqueue(context,
		&(struct record){time, payload, type, (uint32_t)size, .kind = RECORD_NOTE});
}

struct thinning *thinning_create(struct record_sink out)
{
	static const struct sink_ops ops = {.enter = on_shown, .leave = on_shown, .task = on_task};
	struct thinning *self = xcalloc(1, sizeof(*self));

	self->sink.ops = &ops;
	self->out = out;
	self->notes = (struct notes){post, self};
	self->base = self->head = sizeof(uint64_t);
	syscall_calls_needed(&self->needed);
	descriptors_needed_calls(&self->needed);
	syscall_set_add_outer(&self->needed);
	return self;
}

struct sink *thinning_sink(struct thinning *self)
{
	return &self->sink;
}

void thinning_destroy(struct thinning *self)
{
	if (!self)
		return;
	map_free(&self->threads, free);
	text_free(&self->queue);
	free(self);
}
