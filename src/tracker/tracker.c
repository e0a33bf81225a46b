#include "tracker/tracker.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/descriptors.h"
#include "tracker/nesting.h"
#include "tracker/threads.h"
#include "tracker/tracker_state.h"

/* No tick is skipped this soon after a record, so what a record sets off happens in one order. */
#define EVERY_TICK_NS (200 * NS_PER_MS)

struct tracker *tracker_create(const struct tracker_options *options)
{
	struct tracker *tracker = xcalloc(1, sizeof(*tracker));
	size_t count = 0;

	tracker->options = *options;
	tracker->start.abi = host_arch.native;
	tracker->bindings = xcalloc(EVENT_IDS, sizeof(struct binding *));
	tep_set_loglevel(TEP_LOG_NONE);
	tracker->formats = tep_alloc();
	tep_set_long_size(tracker->formats, sizeof(long));
	tracker->thread_size = sizeof(struct thread);
	while (options->decoders[count])
		count++;
	tracker->states = xcalloc(count, sizeof(*tracker->states));
	for (size_t i = 0; i < count; i++)
		tracker->states[i] = options->decoders[i]->create(tracker);
	return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
	if (!tracker)
		return;
	EACH_DECODER(tracker, destroy);
	tracker_free_calls(tracker);
	text_free(&tracker->trail);
	for (size_t i = 0; i < tracker->owned_count; i++)
		free(tracker->owned[i]);
	free(tracker->owned);
	free(tracker->bindings);
	free(tracker->states);
	map_free(&tracker->threads, NULL);
	map_free(&tracker->local_threads, NULL);
	map_free(&tracker->processes, free);
	network_names_free(&tracker->network_names);
	tep_free(tracker->formats);
	free(tracker);
}

static void close_points_before(struct tracker *tracker, uint64_t time)
{
	size_t count;
	struct thread **threads = threads_by_age(tracker, &count);

	tracker->has_points = false;
	for (size_t i = 0; i < count; i++) {
		if (threads[i]->top && threads[i]->top->start < time)
			tracker_close_point(tracker, threads[i]);
		tracker->has_points |= threads[i]->top && threads[i]->top->end == CALL_POINT;
	}
	free(threads);
}

static void tick(struct tracker *tracker, uint64_t time)
{
	if (tracker->has_points && time - tracker->position.time <= EVERY_TICK_NS)
		close_points_before(tracker, time - SINK_TICK_NS);
	EACH_DECODER(tracker, tick, time);
	SINK_CALL(tracker->options.sink, tick, time);
}

static void advance(void *context, uint64_t time)
{
	struct tracker *tracker = context;
	uint64_t last = MIN(time, UINT64_MAX - SINK_TICK_NS) / SINK_TICK_NS * SINK_TICK_NS;

	while (tracker->started && tracker->next_tick <= last) {
		if (tracker->next_tick > tracker->position.time + EVERY_TICK_NS)
			tracker->next_tick = last;
		tick(tracker, tracker->next_tick);
		tracker->next_tick += SINK_TICK_NS;
	}
}

static void forget_descriptors(struct tracker *tracker)
{
	size_t cursor = 0;

	for (struct thread *thread; (thread = threads_next(tracker, &cursor));)
		if (thread->task.descriptors)
			descriptors_forget(thread->task.descriptors);
}

static void end_open_calls(struct tracker *tracker, enum call_end end, uint64_t time)
{
	size_t count;
	struct thread **threads = threads_by_age(tracker, &count);

	for (size_t i = 0; i < count; i++)
		tracker_leave_all(tracker, threads[i], end, time);
	free(threads);
}

/* Any thread may have run on that CPU, so no open call can be trusted to be the same one later. */
static void lose(struct tracker *tracker, struct lost_event event, uint64_t until)
{
	end_open_calls(tracker, CALL_LOST, event.time);
	forget_descriptors(tracker);
	tracker->gap_until = MAX(tracker->gap_until, until);
	tracker->position.in_gap = tracker->position.had_loss = true;
	EACH_DECODER(tracker, lost);
	/* A count of 0 was already told with the gap before it. */
	if (!event.count)
		return;
	event.count = event.count == LOST_UNCOUNTED ? 0 : event.count;
	SINK_CALL(tracker->options.sink, lost, &event);
}

static void add_format(struct tracker *tracker, const struct record *note)
{
	char *system = xmemdup(note->data, note->size);
	size_t skip = strlen(system) + 1;
	char *format = system + MIN(skip, note->size);
	char *id = strstr(format, "\nID: ");
	struct tep_event *event = NULL;

	/* A print format that does not parse is no failure here: the fields are still known. */
	if (id && !tracker_event(tracker, (int)strtol(id + strlen("\nID: "), NULL, 10)))
		tep_parse_format(tracker->formats, &event, format, strlen(format), system);
	free(system);
	if (!event || !event->name || !event->system)
		return;
	if (event_is(event, "ftrace", "kernel_stack"))
		tracker->stack_ids[0] = (uint16_t)event->id;
	if (event_is(event, "ftrace", "user_stack"))
		tracker->stack_ids[1] = (uint16_t)event->id;
	EACH_DECODER(tracker, format, event);
}

static void begin(struct tracker *tracker, uint64_t time)
{
	if (tracker->start.abi >= ABI_COUNT)
		tracker->start.abi = host_arch.native;
	tracker->started = true;
	tracker->position.time = time;
	tracker->next_tick = MIN(time, UINT64_MAX - SINK_TICK_NS) / SINK_TICK_NS * SINK_TICK_NS;
	tracker->next_tick += SINK_TICK_NS;
	SINK_CALL(tracker->options.sink, start, &tracker->start, time);
}

static void begin_descriptors(struct tracker *tracker)
{
	size_t count;
	struct thread **threads = threads_by_age(tracker, &count);

	tracker->options.descriptors = true;
	tracker->start.flags |= START_DESCRIPTORS;
	for (size_t i = 0; i < count; i++)
		threads_give_descriptors(tracker, threads[i]);
	free(threads);
}

static void take_switch(struct tracker *tracker, struct note_switch change)
{
	uint32_t flag = change.kind == SWITCH_STACKS	 ? START_USER_STACKS
			: change.kind == SWITCH_WHY_SLOW ? START_WHY_SLOW
							 : 0;

	tracker->start.flags =
		change.value ? tracker->start.flags | flag : tracker->start.flags & ~flag;
	if ((change.kind == SWITCH_DESCRIPTORS || change.kind == SWITCH_TLS) && change.value)
		begin_descriptors(tracker);
}

/* A --where in the stream may ask what descriptors refer to. */
static void take_setting(struct tracker *tracker, const struct record *note)
{
	if (memmem(note->data, note->size, "where=", strlen("where=")) &&
	    tracker->start.flags & START_DESCRIPTORS && !tracker->options.descriptors)
		begin_descriptors(tracker);
}

/* Such a loss ends no call. */
static void tell_lesser_loss(struct tracker *tracker, const struct record *note,
			     enum note_type type, enum lost_kind kind)
{
	struct note_lost lost;

	if (note_read(note, type, &lost, sizeof(lost)) && lost.count)
		SINK_CALL(tracker->options.sink, lost,
			  &(struct lost_event){note->time, (uint16_t)lost.cpu, lost.count,
					       .kind = kind});
}

static void take_note(struct tracker *tracker, const struct record *note)
{
	struct note_switch change;
	struct note_lost lost;

	if (!tracker->started &&
	    note_read(note, NOTE_START, &tracker->start, sizeof(tracker->start)))
		begin(tracker, note->time);
	/* Only what was looked up comes before the start; a damaged file may lack the start. */
	if (!tracker->started && (note->value == NOTE_THREAD || note->value == NOTE_LOST))
		begin(tracker, note->time);
	if (note_read(note, NOTE_SWITCH, &change, sizeof(change)))
		take_switch(tracker, change);
	tracker->options.descriptors |= note->value == NOTE_KEPT_PATHS;
	if (note->value == NOTE_SETTING)
		take_setting(tracker, note);
	if (note->value == NOTE_FORMAT)
		add_format(tracker, note);
	if (note->value == NOTE_NETWORK_NAMES)
		network_names_add(&tracker->network_names, note->data, note->size);
	if (note_read(note, NOTE_LOST, &lost, sizeof(lost)))
		lose(tracker,
		     (struct lost_event){note->time, (uint16_t)lost.cpu, .count = lost.count},
		     lost.until);
	tell_lesser_loss(tracker, note, NOTE_CAPTURE_LOST, LOST_CAPTURES);
	tell_lesser_loss(tracker, note, NOTE_RUNS_SKIPPED, LOST_RUNS);
	EACH_DECODER(tracker, note, note);
	if (tracker->started || note->value == NOTE_OTHER_NAME)
		SINK_CALL(tracker->options.sink, note, (enum note_type)note->value, note->data,
			  note->size);
}

static void take_from_tracefs(struct tracker *tracker, const struct record *record)
{
	uint16_t id = record_format(record);
	struct thread *running = threads_find(tracker, record_thread(record));

	if (running && id != tracker->stack_ids[0] && id != tracker->stack_ids[1])
		running->newest = NULL;
	for (const struct binding *binding = tracker->bindings[id]; binding;
	     binding = binding->next)
		binding->handler(binding->context, running, record);
}

static void take_event(struct tracker *tracker, const struct record *event)
{
	const struct capture_record *head = record_head(event);

	if (!is_event_kind(head->kind) || !event_is_whole(head, event->size))
		return;
	struct thread *thread = threads_find(tracker, head->kernel_tid);

	if (thread && head->kind != EVENT_SENDING)
		thread->newest = NULL;
	/* A handler may have ended the thread. */
	for (const struct binding *taker = tracker->takers[head->kind - EVENT_ENTRY]; taker;) {
		taker->handler(taker->context, thread, event);
		taker = taker->next;
		thread = taker ? threads_find(tracker, head->kernel_tid) : NULL;
	}
	if (head->kind == EVENT_CALL)
		tracker->position.time = MAX(tracker->position.time, event_call_result(head)->time);
}

static void take_capture(struct tracker *tracker, const struct record *record)
{
	struct span rest = {record->data + sizeof(struct capture_record),
			    record->size - sizeof(struct capture_record)};
	struct capture_record head;

	memcpy(&head, record->data, sizeof(head));
	struct thread *thread = head.flags & CAPTURED_LOCAL_ID
					? threads_find_local(tracker, head.kernel_tid)
					: threads_find(tracker, head.kernel_tid);

	if (!thread && head.kind == CAPTURED_SUBMISSION)
		thread = threads_adopt(tracker, record);
	if (thread)
		EACH_DECODER(tracker, capture, thread, &head, rest);
}

static void detach_all(struct tracker *tracker)
{
	size_t count;
	struct thread **threads = threads_by_age(tracker, &count);

	for (size_t i = 0; i < count; i++)
		threads_detach(tracker, threads[i], tracker->position.time);
	free(threads);
}

/* The trace has ended for the sink, but totals may still come in notes. */
static void pass_by(struct tracker *tracker, const struct record *record)
{
	if (record->kind == RECORD_NOTE)
		SINK_CALL(tracker->options.sink, note, (enum note_type)record->value, record->data,
			  record->size);
}

static void take(void *context, const struct record *record)
{
	struct tracker *tracker = context;

	if (tracker->options.sink->has_enough) {
		pass_by(tracker, record);
		return;
	}
	if (record->time >= tracker->next_tick)
		advance(tracker, record->time);
	if (!tracker->started && record->kind != RECORD_NOTE)
		begin(tracker, record->time);
	tracker->position.time = MAX(tracker->position.time, record->time);
	if (tracker->position.in_gap && record->time > tracker->gap_until) {
		tracker->position.in_gap = false;
		forget_descriptors(tracker);
	}
	if (record->kind == RECORD_EVENT)
		take_event(tracker, record);
	else if (record->kind == RECORD_TRACEFS)
		take_from_tracefs(tracker, record);
	else if (record->kind == RECORD_CAPTURE)
		take_capture(tracker, record);
	else if (record->kind == RECORD_NOTE)
		take_note(tracker, record);
	if (tracker->options.sink->has_enough)
		detach_all(tracker);
}

struct record_sink tracker_consumer(struct tracker *tracker)
{
	return (struct record_sink){take, advance, tracker};
}

void tracker_end_threads(struct tracker *tracker)
{
	if (!tracker->started)
		begin(tracker, 0);
	EACH_DECODER(tracker, finish, tracker->position.time);
	detach_all(tracker);
}

void tracker_finish(struct tracker *tracker)
{
	tracker_end_threads(tracker);
	SINK_CALL(tracker->options.sink, finish, tracker->position.time);
}
