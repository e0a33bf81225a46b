#include "tracker/tracker_state.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/descriptors.h"
#include "tracker/threads.h"

#define EVENT_IDS (UINT16_MAX + 1)
/* Where every record holds its event's id and the running thread. */
#define COMMON_TYPE_OFFSET 0
#define COMMON_PID_OFFSET 4
/* No tick is skipped this soon after a record, so what a record sets off happens in one order. */
#define EVERY_TICK_NS (200 * NS_PER_MS)

#define EACH_DECODER(tracker, op, ...) \
	for (size_t i = 0; decoder_at(i); i++) \
		if (decoder_at(i)->op) \
	decoder_at(i)->op((tracker)->states[i], ##__VA_ARGS__)

struct tracker *tracker_create(const struct tracker_options *options)
{
	struct tracker *tracker = xcalloc(1, sizeof(*tracker));

	tracker->options = *options;
	tracker->start.abi = host_arch.native;
	tracker->bindings = xcalloc(EVENT_IDS, sizeof(struct binding *));
	tep_set_loglevel(TEP_LOG_NONE);
	tracker->formats = tep_alloc();
	tep_set_long_size(tracker->formats, sizeof(long));
	for (size_t i = 0; decoder_at(i); i++)
		tracker->states[i] = decoder_at(i)->create(tracker);
	return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
	if (!tracker)
		return;
	EACH_DECODER(tracker, destroy);
	tracker_free_calls(tracker);
	for (size_t i = 0; i < tracker->owned_count; i++)
		free(tracker->owned[i]);
	free(tracker->owned);
	free(tracker->bindings);
	map_free(&tracker->threads, NULL);
	tep_free(tracker->formats);
	free(tracker);
}

const struct tracker_options *tracker_options(const struct tracker *tracker)
{
	return &tracker->options;
}

const struct note_start *tracker_start(const struct tracker *tracker)
{
	return &tracker->start;
}

void *tracker_decoder_state(const struct tracker *tracker, const struct decoder *decoder)
{
	for (size_t i = 0; decoder_at(i); i++)
		if (decoder_at(i) == decoder)
			return tracker->states[i];
	return NULL;
}

struct tep_event *tracker_event(const struct tracker *tracker, int id)
{
	return tep_find_event(tracker->formats, id);
}

void *tracker_own(struct tracker *tracker, void *allocation)
{
	ARRAY_PUSH(tracker->owned, tracker->owned_count, allocation);
	return allocation;
}

void tracker_bind(struct tracker *tracker, int id, record_handler *handler, void *context)
{
	if (id < 0 || id >= EVENT_IDS)
		return;
	struct binding **link = &tracker->bindings[id];

	while (*link)
		link = &(*link)->next;
	*link = tracker_own(tracker, xcalloc(1, sizeof(**link)));
	**link = (struct binding){handler, context, NULL};
}

struct thread *tracker_thread(struct tracker *tracker, int32_t kernel_tid)
{
	if (!tracker->recent || tracker->recent->kernel_tid != kernel_tid)
		tracker->recent = map_get(&tracker->threads, (uint32_t)kernel_tid);
	return tracker->recent;
}

static int by_age(const void *a, const void *b)
{
	uint64_t left = (*(struct thread *const *)a)->task.serial;
	uint64_t right = (*(struct thread *const *)b)->task.serial;

	return (left > right) - (left < right);
}

struct thread **tracker_threads(const struct tracker *tracker, size_t *count)
{
	struct thread **threads = xcalloc(tracker->threads.count, sizeof(struct thread *));
	size_t cursor = 0;

	for (*count = 0; *count < tracker->threads.count; (*count)++)
		threads[*count] = map_next(&tracker->threads, &cursor);
	qsort(threads, *count, sizeof(struct thread *), by_age);
	return threads;
}

void tracker_task_event(struct tracker *tracker, struct thread *thread, struct task_event event)
{
	event.task = &thread->task;
	EACH_DECODER(tracker, task, thread, &event);
	SINK_CALL(tracker->options.sink, task, &event);
}

void tracker_missed(struct tracker *tracker, const char *probe, uint64_t count, uint64_t time)
{
	struct lost_event event = {.time = time, .count = count, .probe = probe};

	SINK_CALL(tracker->options.sink, lost, &event);
}

static void close_points_before(struct tracker *tracker, uint64_t time)
{
	size_t count;
	struct thread **threads = tracker_threads(tracker, &count);

	for (size_t i = 0; i < count; i++)
		if (threads[i]->top && threads[i]->top->start < time)
			tracker_close_point(tracker, threads[i]);
	free(threads);
}

static void tick(struct tracker *tracker, uint64_t time)
{
	if (tracker->start.flags & (START_USER_STACKS | START_KERNEL_STACKS) &&
	    time - tracker->time <= EVERY_TICK_NS)
		close_points_before(tracker, time - SINK_TICK_NS);
	EACH_DECODER(tracker, tick, time);
	SINK_CALL(tracker->options.sink, tick, time);
}

static void advance(void *context, uint64_t time)
{
	struct tracker *tracker = context;
	uint64_t last = MIN(time, UINT64_MAX - SINK_TICK_NS) / SINK_TICK_NS * SINK_TICK_NS;

	while (tracker->started && tracker->next_tick <= last) {
		if (tracker->next_tick - tracker->time > EVERY_TICK_NS)
			tracker->next_tick = last;
		tick(tracker, tracker->next_tick);
		tracker->next_tick += SINK_TICK_NS;
	}
}

static void forget_descriptors(struct tracker *tracker)
{
	size_t cursor = 0;

	for (struct thread *thread; (thread = map_next(&tracker->threads, &cursor));)
		if (thread->task.descriptors)
			descriptors_forget(thread->task.descriptors);
}

static void end_open_calls(struct tracker *tracker, enum call_end end, uint64_t time)
{
	size_t count;
	struct thread **threads = tracker_threads(tracker, &count);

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
	tracker->in_gap = tracker->had_loss = true;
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
	tracker->descriptors =
		tracker->options.descriptors && (tracker->start.flags & START_DESCRIPTORS);
	tracker->time = time;
	tracker->next_tick = MIN(time, UINT64_MAX - SINK_TICK_NS) / SINK_TICK_NS * SINK_TICK_NS;
	tracker->next_tick += SINK_TICK_NS;
	SINK_CALL(tracker->options.sink, start, &tracker->start, time);
}

static void take_note(struct tracker *tracker, const struct record *note)
{
	struct note_lost lost;

	if (!tracker->started &&
	    note_read(note, NOTE_START, &tracker->start, sizeof(tracker->start)))
		begin(tracker, note->time);
	/* Only what was looked up comes before the start; a damaged file may lack the start. */
	if (!tracker->started && (note->value == NOTE_THREAD || note->value == NOTE_LOST))
		begin(tracker, note->time);
	if (note->value == NOTE_FORMAT)
		add_format(tracker, note);
	if (note_read(note, NOTE_LOST, &lost, sizeof(lost))) {
		tracker->losses_are_noted |= lost.count != LOST_UNCOUNTED;
		lose(tracker, (struct lost_event){note->time, (uint16_t)lost.cpu, lost.count, NULL},
		     lost.until);
	}
	EACH_DECODER(tracker, note, note);
	if (tracker->started)
		SINK_CALL(tracker->options.sink, note, (enum note_type)note->value, note->data,
			  note->size);
}

static void take_event(struct tracker *tracker, const struct record *record)
{
	uint16_t id;
	int32_t tid;

	memcpy(&id, record->data + COMMON_TYPE_OFFSET, sizeof(id));
	memcpy(&tid, record->data + COMMON_PID_OFFSET, sizeof(tid));
	struct thread *running = tracker_thread(tracker, tid);

	if (running && id != tracker->stack_ids[0] && id != tracker->stack_ids[1])
		running->newest = NULL;
	/* The thread is looked up for each handler, as one may remove it. */
	for (const struct binding *binding = tracker->bindings[id]; binding;
	     binding = binding->next) {
		struct thread *thread = tracker_thread(tracker, tid);

		binding->handler(binding->context, thread, record);
	}
}

static void take(void *context, const struct record *record)
{
	struct tracker *tracker = context;

	if (record->time >= tracker->next_tick)
		advance(tracker, record->time);
	if (!tracker->started && record->kind != RECORD_NOTE)
		begin(tracker, record->time);
	tracker->time = MAX(tracker->time, record->time);
	if (tracker->in_gap && record->time > tracker->gap_until) {
		tracker->in_gap = false;
		forget_descriptors(tracker);
	}
	if (record->kind == RECORD_EVENT)
		take_event(tracker, record);
	else if (record->kind == RECORD_NOTE)
		take_note(tracker, record);
	else if (!tracker->losses_are_noted)
		lose(tracker,
		     (struct lost_event){record->time, record->cpu,
					 record->value ? record->value : LOST_UNCOUNTED, NULL},
		     record->time);
}

struct merge_consumer tracker_consumer(struct tracker *tracker)
{
	return (struct merge_consumer){take, advance, tracker};
}

void tracker_finish(struct tracker *tracker)
{
	if (!tracker->started)
		begin(tracker, 0);
	lives_detach_all(tracker_decoder_state(tracker, &life_decoder), tracker->time);
	SINK_CALL(tracker->options.sink, finish, tracker->time);
}
