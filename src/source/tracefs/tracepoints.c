/* Turns on the tracepoints of an --event, and checks its filter against their fields. */
#include <stdlib.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "probes/event_fields.h"
#include "probes/tracepoint_names.h"
#include "source/tracefs/probe_events.h"

#define SPACE " \t\r\n"

struct request {
	struct instance *instance;
	const char *spec;
	struct probe_filter filter;
	size_t filter_at;
	struct tep_handle *formats;
	struct text *remarks;
	struct error *error;
};

static bool no_field(const struct tep_event *event, const char *name, struct error *error)
{
	struct text list = {0};
	struct nearest nearest;

	nearest_init(&nearest, name);
	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		nearest_offer(&nearest, field->name);
		text_printf(&list, "%s%s", list.len ? ", " : "", field->name);
	}
	error_set(error, "%s:%s has no field '%s'%s%s fields are %s", event->system, event->name,
		  name, nearest_hint(&nearest), *nearest.best ? " Its" : "; its",
		  text_string(&list));
	text_free(&list);
	return false;
}

static char *translate(struct request *request, struct tep_event *event,
		       struct comparison comparison)
{
	const struct tep_format_field *field = tep_find_any_field(event, comparison.subject);
	size_t at = field ? comparison.word_at : comparison.subject_at;
	char *text = NULL;

	if (field) {
		struct value_description value = event_field_describe(event, field);

		comparison_resolve(&comparison, &value);
		text = field->flags & TEP_FIELD_IS_STRING
			       ? comparison_for_string(&comparison, field->name, request->error)
			       : comparison_for_number(&comparison, field->name,
						       field->flags & TEP_FIELD_IS_SIGNED,
						       request->error);
		value_description_free(&value);
	} else if (comparison_is_common(&comparison)) {
		text = comparison_for_common(&comparison, request->error);
	} else {
		no_field(event, comparison.subject, request->error);
	}
	if (!text)
		spec_blame(request->error, request->spec, request->filter_at + at);
	return text;
}

static struct tep_event *read_format(struct request *request, const struct user_event *event)
{
	char *file = xasprintf("events/%s/%s/format", event->system, event->name);
	struct tep_event *format = NULL;
	struct text text = {0};

	if (instance_read(request->instance, file, &text))
		tep_parse_format(request->formats, &format, text.data, text.len, event->system);
	if (!format)
		error_set(request->error, "cannot read the format of %s:%s", event->system,
			  event->name);
	text_free(&text);
	free(file);
	return format;
}

static bool write_filter(struct request *request, const struct user_event *event, struct text *out)
{
	const struct probe_filter *filter = &request->filter;
	struct tep_event *format = filter->count ? read_format(request, event) : NULL;
	char **parts = xcalloc(filter->count + 1, sizeof(*parts));
	size_t done = 0;

	while (format && done < filter->count &&
	       (parts[done] = translate(request, format, filter->comparisons[done])))
		done++;
	bool ok = done == filter->count;

	if (ok && done)
		probe_filter_write(filter, parts, out);
	while (done)
		free(parts[--done]);
	free(parts);
	return ok;
}

/* systrail needs every record of these, now or once a setting changes. */
static bool is_shared(const struct instance *instance, const struct user_event *event)
{
	static const char *const systems[] = {"syscalls", "raw_syscalls", "sched",
					      "signal",	  "task",	  "sock"};

	for (size_t i = 0; i < COUNT_OF(systems); i++)
		if (!strcmp(event->system, systems[i]))
			return true;
	return event_in_use(instance, event->system, event->name);
}

static bool turn_on(struct request *request, struct user_event *event, uint32_t number,
		    const char *filter)
{
	struct instance *instance = request->instance;
	int id = event_announce(instance, event->system, event->name, request->error);

	event->has_filter = *filter && !is_shared(instance, event);
	if (id < 0 || (event->has_filter &&
		       !event_filter(instance, event->system, event->name, filter, request->error)))
		return false;
	probe_note_post(instance_notes(instance), PROBE_NOTE_EVENT, 0,
			(uint64_t[]){number, (uint64_t)id}, 2,
			(const char *[]){event->has_filter ? NULL : filter}, 1);
	return event_enable(instance, event->system, event->name, request->error);
}

static bool add_one(struct request *request, struct user_events *events, struct user_event event,
		    uint32_t number)
{
	struct text filter = {0};
	bool ok = write_filter(request, &event, &filter) &&
		  turn_on(request, &event, number, text_string(&filter));

	if (ok) {
		event.system = xstrdup(event.system);
		event.name = xstrdup(event.name);
		ARRAY_PUSH(events->items, events->count, event);
		user_event_take_stacks(events, &event, request->remarks);
	}
	text_free(&filter);
	return ok;
}

static bool parse_filter(struct request *request, const char *rest)
{
	size_t at;

	rest += strspn(rest, SPACE);
	request->filter_at = (size_t)(rest - request->spec);
	if (!*rest)
		return true;
	if (strncmp(rest, "if", 2) != 0 || !strchr(SPACE "(", rest[2])) {
		error_set(request->error, "expected 'if FILTER'; an event shows all its fields");
		return spec_blame(request->error, request->spec, request->filter_at);
	}
	request->filter_at += 2;
	return probe_filter_parse(&request->filter, rest + 2, &at, request->error) ||
	       spec_blame(request->error, request->spec, request->filter_at + at);
}

bool tracepoints_install(struct user_events *events, struct instance *instance, const char *spec,
			 uint32_t number,
			 bool (*skip)(void *context, const char *system, const char *name),
			 void *context, struct text *remarks, struct error *error)
{
	struct request request = {
		.instance = instance,
		.spec = spec,
		.formats = tep_alloc(),
		.remarks = remarks,
		.error = error,
	};
	char *pattern = xmemdup(spec, strcspn(spec, SPACE));
	struct tracepoint_names names = {0};
	bool ok = parse_filter(&request, spec + strlen(pattern)) &&
		  (tracepoint_names_find(&names, instance_tracefs(instance), pattern, error) ||
		   spec_blame(error, spec, 0));

	tep_set_loglevel(TEP_LOG_NONE);
	for (size_t i = 0; ok && i < names.count; i++) {
		char *system = xstrdup(names.items[i]);
		char *name = strchr(system, ':');

		*name++ = '\0';
		if (skip(context, system, name))
			error_set(error, "%s is already being traced", names.items[i]);
		else
			add_one(&request, events,
				(struct user_event){.system = system, .name = name}, number);
		free(system);
	}
	events->site_count = events->count;
	if (events->count && events->count < names.count)
		text_printf(remarks, "left out %zu of %zu events: %.*s\n",
			    names.count - events->count, names.count,
			    (int)strcspn(error->text, "\n"), error->text);
	tracepoint_names_free(&names);
	probe_filter_free(&request.filter);
	tep_free(request.formats);
	free(pattern);
	return events->count;
}
