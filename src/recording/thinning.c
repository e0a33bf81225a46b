#include "recording/thinning.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/units.h"
#include "syscalls/inner.h"
#include "syscalls/roles.h"
#include "tracker/descriptors/descriptors_effects.h"
#include "tracker/threads.h"

#define WAIT_MAX_NS (250 * NS_PER_MS)
#define QUEUE_MAX ((size_t)8 << 20)

enum call_part {
	PART_UNKNOWN,
	PART_NONE,    /* of no syscall */
	PART_OPENING, /* comes before its call is open */
	PART_OF_CALL,
	PART_STACK, /* belongs to the record before it */
};

enum fate {
	FATE_OPEN,
	FATE_KEPT,
	FATE_DROPPED,
};

/* Followed by the record's bytes. A place counts the bytes that the queue has ever taken. */
struct queued {
	struct record record;
	uint64_t previous; /* the place of an earlier record of the same call that waits, or 0 */
	int32_t kernel_tid;
	enum fate fate;
};

struct thread_calls {
	uint64_t last; /* the place of its newest record that waits, or 0 */
	enum abi abi;
	bool in_call;
	bool keeps; /* the open call, or else the last one */
	bool wrote_part;
};

struct sieve {
	struct sink sink;
	struct merge_consumer out;
	struct syscall_set needed;
	struct map threads;
	struct text queue;
	uint64_t base;		       /* the place of the queue's first byte */
	uint64_t head;		       /* that of the oldest record in it */
	uint8_t parts[UINT16_MAX + 1]; /* by event */
};

static struct queued *queued_at(const struct sieve *sieve, uint64_t place)
{
	return (struct queued *)(sieve->queue.data + (place - sieve->base));
}

static size_t span_of(const struct record *record)
{
	return sizeof(struct queued) + roundup((size_t)record->size, sizeof(uint64_t));
}

static void settle(const struct sieve *sieve, struct thread_calls *calls)
{
	for (; calls->last; calls->last = queued_at(sieve, calls->last)->previous)
		queued_at(sieve, calls->last)->fate = calls->keeps ? FATE_KEPT : FATE_DROPPED;
}

static enum call_part part_of_event(struct sieve *sieve, const struct tracker *tracker, uint16_t id)
{
	const struct tep_event *event = sieve->parts[id] ? NULL : tracker_event(tracker, id);

	if (event && (!strcmp(event->system, "raw_syscalls") || !strcmp(event->system, "syscalls")))
		sieve->parts[id] = PART_OF_CALL;
	else if (event)
		sieve->parts[id] = strcmp(event->system, "ftrace") ? PART_NONE : PART_STACK;
	return sieve->parts[id] ? sieve->parts[id] : PART_NONE;
}

static enum call_part part_of(struct sieve *sieve, const struct tracker *tracker,
			      const struct record *record)
{
	struct capture_record head;
	struct note_capture probe;
	uint16_t id;

	if (record->kind == RECORD_TRACEFS) {
		memcpy(&id, record->data + COMMON_TYPE_OFFSET, sizeof(id));
		return part_of_event(sieve, tracker, id);
	}
	if (record->kind == RECORD_NOTE && note_read(record, NOTE_CAPTURE, &probe, sizeof(probe)) &&
	    probe.role != CAPTURE_EXIT_CODE)
		sieve->parts[probe.event_id] =
			probe.role == CAPTURE_ENTRY ? PART_OPENING : PART_OF_CALL;
	if (record->kind != RECORD_CAPTURE)
		return PART_NONE;
	memcpy(&head, record->data, sizeof(head));
	if (head.kind == CAPTURED_ENTRY)
		return PART_OPENING;
	return head.kind == CAPTURED_EXIT ? PART_OF_CALL : PART_NONE;
}

/* A thread that is new here may be inside a call that a note has opened. */
static struct thread_calls *calls_of(struct sieve *sieve, const struct thread *thread)
{
	struct thread_calls *calls = map_get(&sieve->threads, (uint32_t)thread->kernel_tid);

	if (!calls) {
		calls = xcalloc(1, sizeof(*calls));
		*calls = (struct thread_calls){
			.abi = thread->task.abi, .in_call = true, .keeps = true};
		map_put(&sieve->threads, (uint32_t)thread->kernel_tid, calls);
	}
	return calls;
}

static void join_call(struct sieve *sieve, const struct thread *thread, enum call_part part,
		      uint64_t place)
{
	struct thread_calls *calls = calls_of(sieve, thread);
	const struct call *call = thread->syscall;
	bool in_call = call || part == PART_OPENING;

	calls->wrote_part = part == PART_STACK ? calls->wrote_part : part != PART_NONE;
	if (!calls->wrote_part)
		return;
	calls->keeps &= calls->in_call || !in_call;
	/* Stand-ins are all kept, and a change of ABI is told only once. */
	calls->keeps |= (call && call->syscall && syscall_set_has(&sieve->needed, call->syscall)) ||
			thread->records != RECORDS_FROM_TRACEFS || calls->abi != thread->task.abi;
	calls->abi = thread->task.abi;
	calls->in_call = in_call;
	queued_at(sieve, place)->fate = FATE_OPEN;
	queued_at(sieve, place)->previous = calls->last;
	queued_at(sieve, place)->kernel_tid = thread->kernel_tid;
	calls->last = place;
	if (calls->keeps || !in_call)
		settle(sieve, calls);
}

/* Returns the time of the oldest record that still waits, or 0. */
static uint64_t release(struct sieve *sieve, uint64_t overdue)
{
	uint64_t end = sieve->base + sieve->queue.len;
	uint64_t waiting = 0;

	while (sieve->head < end && !waiting) {
		struct queued *first = queued_at(sieve, sieve->head);
		struct thread_calls *calls =
			first->fate ? NULL : map_get(&sieve->threads, (uint32_t)first->kernel_tid);

		if (calls && first->record.time >= overdue && end - sieve->head < QUEUE_MAX / 2) {
			waiting = MAX(first->record.time, 1);
			continue;
		}
		if (calls) {
			calls->keeps = true;
			settle(sieve, calls);
		}
		first->record.data = (const uint8_t *)(first + 1);
		if (first->fate != FATE_DROPPED)
			sieve->out.record(sieve->out.context, &first->record);
		sieve->head += span_of(&first->record);
	}
	if (sieve->head > sieve->base && sieve->head - sieve->base >= end - sieve->head) {
		memmove(sieve->queue.data, queued_at(sieve, sieve->head), end - sieve->head);
		sieve->queue.len = end - sieve->head;
		sieve->base = sieve->head;
	}
	return waiting;
}

void sieve_add(struct sieve *sieve, struct tracker *tracker, const struct record *record)
{
	uint64_t place = sieve->base + sieve->queue.len;
	enum call_part part = part_of(sieve, tracker, record);
	const struct thread *thread = part != PART_NONE || record->kind == RECORD_TRACEFS
					      ? threads_find(tracker, record_thread(record))
					      : NULL;
	struct queued *queued = (struct queued *)text_reserve(&sieve->queue, span_of(record));

	*queued = (struct queued){*record, .fate = FATE_KEPT};
	if (record->size)
		memcpy(queued + 1, record->data, record->size);
	sieve->queue.len += span_of(record);
	if (thread)
		join_call(sieve, thread, part, place);
	if (sieve->queue.len > QUEUE_MAX)
		release(sieve, 0);
}

void sieve_advance(struct sieve *sieve, uint64_t time)
{
	uint64_t waiting = release(sieve, time - MIN(time, WAIT_MAX_NS));

	sieve->out.advance(sieve->out.context, waiting ? waiting : time);
}

void sieve_drain(struct sieve *sieve)
{
	release(sieve, UINT64_MAX);
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct sieve *sieve = (struct sieve *)sink;

	if (call->kind == CALL_SYSCALL) {
		struct thread_calls *calls = calls_of(sieve, thread_of(call->task));

		calls->keeps = true;
		settle(sieve, calls);
	}
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct sieve *sieve = (struct sieve *)sink;
	struct thread_calls *calls =
		event->change < TASK_SUPERSEDED
			? NULL
			: map_remove(&sieve->threads, (uint32_t)thread_of(event->task)->kernel_tid);

	if (calls)
		settle(sieve, calls);
	free(calls);
}

struct sieve *sieve_create(struct merge_consumer out)
{
	static const struct sink_ops ops = {.leave = on_leave, .task = on_task};
	struct sieve *sieve = xcalloc(1, sizeof(*sieve));

	sieve->sink.ops = &ops;
	sieve->out = out;
	sieve->base = sieve->head = sizeof(uint64_t);
	syscall_calls_needed(&sieve->needed);
	descriptors_needed_calls(&sieve->needed);
	syscall_set_add_outer(&sieve->needed);
	return sieve;
}

struct sink *sieve_sink(struct sieve *sieve)
{
	return &sieve->sink;
}

void sieve_destroy(struct sieve *sieve)
{
	if (!sieve)
		return;
	map_free(&sieve->threads, free);
	text_free(&sieve->queue);
	free(sieve);
}
