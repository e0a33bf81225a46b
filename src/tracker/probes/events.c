#include "tracker/probes/events.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/map.h"
#include "probes/event_fields.h"
#include "tracker/nesting.h"
#include "tracker/probes/record_filter.h"

struct shown_event {
	struct shown_values shown;
	struct value_description *descriptions;
	char *name;
	uint64_t number; /* of the --event that wants it; 0 while none does */
	uint64_t hits;
	struct record_filter filter;
};

struct events {
	struct tracker *tracker;
	struct map by_id;
};

static void on_record(void *context, struct thread *thread, const struct record *record)
{
	struct shown_event *event = context;

	if (!thread || thread->hidden || !event->number ||
	    !record_filter_passes(&event->filter, thread, record))
		return;
	struct call *call = tracker_push(event->shown.tracker, thread, CALL_EVENT, record);

	call->name = event->name;
	call->printer = &probe_values_printer;
	call->site = event;
	call->entry_record.len = 0;
	text_add(&call->entry_record, record->data, record->size);
	event->hits++;
	tracker_point(event->shown.tracker, thread, call);
}

/* The others are the syscall's number, and copies of user memory that only some kernels make. */
static bool is_shown(const struct tep_format_field *field)
{
	return field->name && strncmp(field->name, "__", 2) != 0;
}

static struct shown_event *describe(struct tracker *tracker, struct tep_event *format)
{
	struct shown_event *event = xcalloc(1, sizeof(*event));
	struct text name = {0};

	escape_name(&name, format->system ? format->system : "");
	text_char(&name, ':');
	escape_name(&name, format->name);
	event->name = text_string(&name);
	event->shown.tracker = tracker;
	event->descriptions = xcalloc(UINT8_MAX, sizeof(*event->descriptions));
	for (const struct tep_format_field *field = format->format.fields;
	     field && event->shown.count < UINT8_MAX; field = field->next) {
		struct shown_value shown = {.description = &event->descriptions[event->shown.count],
					    .value.own = field_from(field)};

		if (!is_shown(field))
			continue;
		event->descriptions[event->shown.count] = event_field_describe(format, field);
		ARRAY_PUSH(event->shown.arguments, event->shown.count, shown);
	}
	return event;
}

static struct shown_event *bind_event(struct events *events, struct tep_event *format)
{
	struct shown_event *event = map_get(&events->by_id, (uint64_t)format->id);

	if (!event) {
		event = describe(events->tracker, format);
		map_put(&events->by_id, (uint64_t)format->id, event);
		tracker_bind(events->tracker, format->id, on_record, event);
	}
	return event;
}

static void add_event(struct events *events, const struct record *note)
{
	uint64_t numbers[2];
	const char *filter;

	if (!probe_note_read(note, numbers, 2, &filter, 1) || numbers[1] > UINT16_MAX)
		return;
	struct tep_event *format = tracker_event(events->tracker, (int)numbers[1]);

	if (!format)
		return;
	struct shown_event *event = bind_event(events, format);

	event->number = numbers[0];
	event->hits = 0;
	record_filter_set(&event->filter, filter, format, NULL);
}

static void on_note(void *state, const struct record *note)
{
	struct events *events = state;
	size_t cursor = 0;
	uint64_t number;

	if (note->value == PROBE_NOTE_EVENT)
		add_event(events, note);
	if (note->value != PROBE_NOTE_REMOVED || !probe_note_read(note, &number, 1, NULL, 0))
		return;
	for (struct shown_event *event; (event = map_next(&events->by_id, &cursor));)
		if (event->number == number)
			event->number = 0;
}

uint64_t events_hits(const struct tracker *tracker, uint32_t number)
{
	const struct events *events = tracker_decoder_state(tracker, &events_decoder);
	uint64_t hits = 0;
	size_t cursor = 0;

	for (const struct shown_event *event; (event = map_next(&events->by_id, &cursor));)
		if (event->number == number)
			hits += event->hits;
	return hits;
}

static void *create(struct tracker *tracker)
{
	struct events *events = xcalloc(1, sizeof(*events));

	events->tracker = tracker;
	return events;
}

static void free_event(void *item)
{
	struct shown_event *event = item;

	for (size_t i = 0; i < event->shown.count; i++)
		value_description_free(&event->descriptions[i]);
	record_filter_clear(&event->filter);
	free(event->descriptions);
	free(event->shown.arguments);
	free(event->name);
	free(event);
}

static void destroy(void *state)
{
	struct events *events = state;

	map_free(&events->by_id, free_event);
	free(events);
}

const struct decoder events_decoder = {
	.create = create,
	.note = on_note,
	.destroy = destroy,
};
