#include "tracker/stacks/snapshots.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/units.h"
#include "tracker/nesting.h"
#include "tracker/probes/accesses.h"
#include "tracker/probes/pairing.h"
#include "tracker/probes/probe_calls.h"
#include "tracker/stacks/call_frames.h"
#include "tracker/stacks/signal_stacks.h"
#include "tracker/stacks/unwinding.h"
#include "tracker/threads.h"

/*
 * A hit's stack follows it, after a while if the thread loses its CPU between the two. A still
 * later one is of a hit that the probe's filter has dropped.
 */
#define HIT_DELAY_MAX_NS (250 * NS_PER_MS)

/* The records of one snapshot have one time, so they come one after another. */
struct snapshots {
	struct tracker *tracker;
	struct capture_record first;
	struct text pieces;
	struct map beside; /* by a thread's serial */
};

/* What BPF has added for a sample that perf is about to give. */
struct beside_sample {
	uint64_t time;
	size_t size;
	uint8_t pieces[];
};

static unsigned print_arguments(struct text *out, const struct call *call, unsigned first,
				const struct style *style)
{
	(void)style;
	if (!first) {
		text_put(out, "period_ns=");
		text_uint(out, call->period_ns);
	}
	return 1;
}

static bool give_argument(struct value *out, const struct call *call, unsigned index,
			  const struct style *style)
{
	(void)style;
	*out = (struct value){"period_ns", VALUE_NUMBER, .text = out->text};
	out->text.len = 0;
	text_uint(&out->text, call->period_ns);
	return !index;
}

static void take_sample(struct tracker *tracker, struct thread *thread,
			const struct capture_record *head, struct span pieces)
{
	static const struct call_printer printer = {.arguments = print_arguments,
						    .argument = give_argument};
	struct call *newest = thread->top && thread->top->end == CALL_POINT ? NULL : thread->newest;
	struct call *sample = tracker_push(tracker, thread, CALL_SAMPLE,
					   &(struct record){.time = head->time, .cpu = head->cpu});

	sample->name = "sample";
	sample->printer = &printer;
	sample->period_ns = (uint32_t)head->value;
	sample->end = CALL_POINT;
	unwinding_add_frames(tracker, sample, pieces, STANDS_AT);
	tracker_close_point(tracker, thread);
	/* It may have come between a probe's record and that probe's stack. */
	thread->newest = newest;
}

static void keep_beside(struct snapshots *self, const struct thread *thread, uint64_t time)
{
	struct beside_sample *beside = xcalloc(1, sizeof(*beside) + self->pieces.len);

	*beside = (struct beside_sample){time, self->pieces.len};
	if (beside->size)
		memcpy(beside->pieces, self->pieces.data, beside->size);
	free(map_remove(&self->beside, thread->task.serial));
	map_put(&self->beside, thread->task.serial, beside);
}

/* One that is much older was for a sample that has been lost. */
static void add_beside(struct snapshots *self, const struct thread *thread,
		       const struct capture_record *sample)
{
	struct beside_sample *beside = map_remove(&self->beside, thread->task.serial);

	if (beside && sample->time - beside->time < (uint32_t)sample->value / 2)
		text_add(&self->pieces, beside->pieces, beside->size);
	free(beside);
}

static void take_hit(struct tracker *tracker, const struct thread *thread, uint64_t time,
		     struct span pieces)
{
	struct call *call = thread->newest ?: probe_calls_held_stack(tracker, thread);

	if (call && call->kind != CALL_SYSCALL && !call_frames_have_user(call) &&
	    time - call->start < HIT_DELAY_MAX_NS)
		unwinding_add_frames(tracker, call, pieces, STANDS_AS_ENTERED);
}

static void on_capture(void *state, struct thread *thread, const struct capture_record *head,
		       struct span rest)
{
	struct snapshots *self = state;

	if (head->kind < CAPTURED_HIT || thread->hidden || thread->ended)
		return;
	if (!(head->flags & CAPTURED_CONTINUES)) {
		self->first = *head;
		self->pieces.len = 0;
	}
	if (self->first.time != head->time || self->first.kernel_tid != head->kernel_tid ||
	    self->pieces.len > MEMORY_BYTES_MAX)
		return;
	text_add(&self->pieces, rest.data, rest.size);
	if (head->kind == CAPTURED_SAMPLE)
		add_beside(self, thread, head);
	struct span pieces = {(const uint8_t *)self->pieces.data, self->pieces.len};

	if (head->flags & CAPTURED_UNFINISHED)
		return;
	if (head->kind == CAPTURED_HIT)
		take_hit(self->tracker, thread, head->time, pieces);
	else if (head->kind == CAPTURED_SAMPLE)
		take_sample(self->tracker, thread, head, pieces);
	else if (head->kind == CAPTURED_OUTPUTS)
		probe_calls_take_outputs(self->tracker, thread, head, pieces);
	else if (head->kind == CAPTURED_BESIDE_SAMPLE)
		keep_beside(self, thread, head->time);
	else if (head->kind == CAPTURED_SIGNAL_STACK)
		signal_stacks_take(self->tracker, thread, head->number, pieces);
	else if (head->kind == CAPTURED_ACCESS)
		accesses_take(self->tracker, thread, head, pieces);
}

static void take_blocked(struct tracker *tracker, const struct note_memory *head,
			 struct span pieces)
{
	const struct thread *thread = threads_find(tracker, head->kernel_tid);
	struct call *call = thread ? thread->syscall : NULL;

	if (!call || call->start != head->call_start || call_frames_have_user(call))
		return;
	unwinding_add_frames(tracker, call, pieces, STANDS_PAST);
	call->found_blocked = true;
}

static void on_note(void *state, const struct record *note)
{
	struct tracker *tracker = ((struct snapshots *)state)->tracker;
	struct note_memory head;
	struct note_lost lost;

	if (note_read(note, NOTE_BLOCKED_STACK, &head, sizeof(head)))
		take_blocked(tracker, &head,
			     (struct span){note->data + sizeof(head), note->size - sizeof(head)});
	else if ((note_read(note, NOTE_SAMPLES_LOST, &lost, sizeof(lost)) ||
		  note_read(note, NOTE_MAPPINGS_LOST, &lost, sizeof(lost))) &&
		 lost.count)
		SINK_CALL(tracker_options(tracker)->sink, lost,
			  &(struct lost_event){note->time, (uint16_t)lost.cpu,
					       lost.count == LOST_UNCOUNTED ? 0 : lost.count,
					       .kind = note->value == NOTE_SAMPLES_LOST
							       ? LOST_SAMPLES
							       : LOST_MAPPINGS});
}

static void on_task(void *state, struct thread *thread, const struct task_event *event)
{
	if (event->change >= TASK_EXEC)
		free(map_remove(&((struct snapshots *)state)->beside, thread->task.serial));
}

static void *create(struct tracker *tracker)
{
	struct snapshots *self = xcalloc(1, sizeof(*self));

	self->tracker = tracker;
	return self;
}

static void destroy(void *state)
{
	text_free(&((struct snapshots *)state)->pieces);
	map_free(&((struct snapshots *)state)->beside, free);
	free(state);
}

const struct decoder snapshots_decoder = {
	.create = create,
	.note = on_note,
	.capture = on_capture,
	.task = on_task,
	.destroy = destroy,
};
