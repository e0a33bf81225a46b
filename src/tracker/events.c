#include "tracker/events.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/map.h"
#include "probes/event_fields.h"
#include "tracker/nesting.h"
#include "tracker/probe_values.h"

struct shown_event {
	struct shown_values shown;
	struct value_description *descriptions;
	char *name;
	uint64_t number; /* of the --event that wants it; 0 while none does */
	uint64_t hits;
	struct probe_filter filter;
	struct field *subjects; /* of the filter's comparisons */
	bool *compare_text;
};

struct events {
	struct tracker *tracker;
	struct map by_id;
};

struct candidate {
	const struct shown_event *event;
	const struct thread *thread;
	const struct record *record;
};

static bool test_comparison(void *context, size_t index)
{
	const struct candidate *candidate = context;
	const struct comparison *comparison = &candidate->event->filter.comparisons[index];
	struct field field = candidate->event->subjects[index];
	char string[4096];

	if (candidate->event->compare_text[index]) {
		field_string(field, candidate->record, string, sizeof(string));
		return comparison_test_string(comparison,
					      field.size ? string : candidate->thread->task.comm);
	}
	return comparison_test_number(comparison,
				      field.size ? field_number(field, candidate->record)
						 : candidate->record->cpu,
				      field.is_signed);
}

static void on_record(void *context, struct thread *thread, const struct record *record)
{
	struct shown_event *event = context;
	struct candidate candidate = {event, thread, record};

	if (!thread || thread->hidden || !event->number ||
	    !probe_filter_holds(&event->filter, test_comparison, &candidate))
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
					    .value = field_from(field)};

		if (!is_shown(field))
			continue;
		event->descriptions[event->shown.count] = event_field_describe(format, field);
		ARRAY_PUSH(event->shown.arguments, event->shown.count, shown);
	}
	return event;
}

static void clear_filter(struct shown_event *event)
{
	probe_filter_free(&event->filter);
	free(event->subjects);
	free(event->compare_text);
	event->subjects = NULL;
	event->compare_text = NULL;
}

static void set_filter(struct shown_event *event, struct tep_event *format, const char *text)
{
	struct error error;
	size_t at;

	clear_filter(event);
	if (!*text || !probe_filter_parse(&event->filter, text, &at, &error))
		return;
	event->subjects = xcalloc(event->filter.count, sizeof(*event->subjects));
	event->compare_text = xcalloc(event->filter.count, sizeof(*event->compare_text));
	for (size_t i = 0; i < event->filter.count; i++) {
		const char *subject = event->filter.comparisons[i].subject;
		const struct tep_format_field *field = tep_find_any_field(format, subject);

		event->subjects[i] = field_from(field);
		event->compare_text[i] =
			field ? field->flags & TEP_FIELD_IS_STRING : !strcmp(subject, "COMM");
	}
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

/* This one has to be seen before the handler that ends the thread, so it cannot wait to be asked
 * for. */
static void on_format(void *state, struct tep_event *format)
{
	if (!strcmp(format->name, "sched_process_exit"))
		bind_event(state, format);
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
	set_filter(event, format, filter);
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
	clear_filter(event);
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
	.format = on_format,
	.note = on_note,
	.destroy = destroy,
};
