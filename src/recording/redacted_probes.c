#include "recording/redacted_probes.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "syscalls/secrets.h"
#include "tracker/decoder.h"
#include "wire/capture_fields.h"
#include "wire/probe_notes.h"

#define ENTRY_PREFIX "sys_enter_"

static bool holds_bytes(const struct value_description *value)
{
	return value->format != FORMAT_ABSENT &&
	       (value->count || value->role == ROLE_OUTPUT || value->format == FORMAT_STRING ||
		value->format >= FORMAT_TEXT);
}

static void take_site(struct redacted_probes *probes, struct site_description *site,
		      const struct notes *out)
{
	const uint32_t events[] = {site->entry_event, site->return_event, site->after_event};

	for (size_t i = 0; i < COUNT_OF(events); i++)
		map_put(&probes->of_probes, events[i], probes);
	for (struct value_description *value = site->values;
	     value < site->values + site->value_count; value++) {
		if (!holds_bytes(value))
			continue;
		free(value->remark);
		value->remark = xstrdup(REDACTED);
		value->format = FORMAT_ABSENT;
	}
	if (site->filter && strchr(site->filter, '"'))
		probes->has_left_out = true;
	else
		site_description_post(out, site);
}

struct dating {
	const struct notes *out;
	uint64_t time;
};

static void post_dated(void *context, enum note_type type, uint64_t time, const void *payload,
		       size_t size)
{
	const struct dating *dating = context;

	(void)time;
	dating->out->post(dating->out->context, type, dating->time, payload, size);
}

bool redacted_probes_take_note(struct redacted_probes *probes, const struct record *note,
			       const struct notes *out)
{
	struct site_description site;
	struct note_capture capture;

	if (note_read(note, NOTE_CAPTURE, &capture, sizeof(capture)) &&
	    capture.role != CAPTURE_EXIT_CODE)
		map_put(&probes->of_capture, capture.event_id, probes);
	if (note->value != PROBE_NOTE_SITE || !site_description_read(&site, note))
		return false;
	take_site(probes, &site, &(struct notes){post_dated, &(struct dating){out, note->time}});
	site_description_free(&site);
	return true;
}

static bool has_no_secret(const struct syscall *syscall)
{
	return syscall && syscall_has_no_secret(syscall);
}

static const struct syscall *entered_by(const char *event)
{
	return strncmp(event, ENTRY_PREFIX, strlen(ENTRY_PREFIX))
		       ? NULL
		       : syscall_by_event(event + strlen(ENTRY_PREFIX));
}

static const struct syscall *captured_for(const struct tracker *tracker, struct tep_event *event,
					  const struct record *record)
{
	struct field number = field_find(event, CAPTURE_NR);

	return number.size ? syscall_by_number(tracker_start(tracker)->abi,
					       (int64_t)field_number(number, record))
			   : NULL;
}

/* A string keeps its length, which tells of a fault, unless that would show it as empty. */
static void clear_bytes(const struct tep_event *event, bool keeps_lengths, struct text *record)
{
	size_t end = 0;

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		size_t offset = MIN((size_t)field->offset, record->len);
		size_t size = MIN((size_t)field->size, record->len - offset);
		bool is_string = field->flags & TEP_FIELD_IS_DYNAMIC;

		if (is_string ? !keeps_lengths
			      : field->flags & TEP_FIELD_IS_ARRAY || *field->name == 'z')
			memset(record->data + offset, 0, size);
		end = MAX(end, offset + size);
	}
	if (end)
		memset(record->data + end, 0, record->len - end);
}

bool redacted_probes_clear(const struct redacted_probes *probes, const struct tracker *tracker,
			   struct record *record, struct text *room)
{
	uint16_t id = record_format(record);
	struct tep_event *event = tracker_event(tracker, id);
	bool is_probe = map_get(&probes->of_probes, id);

	if (!event || map_get(&probes->of_capture, id))
		return event && has_no_secret(captured_for(tracker, event, record));
	/* Any other event of our own is of a probe that no note describes. */
	if (!is_probe && strcmp(event->system, "syscalls") != 0)
		return strncmp(event->system, "systrail", strlen("systrail")) != 0 ||
		       !tep_find_field(event, "site");
	if (!is_probe && has_no_secret(entered_by(event->name)))
		return true;
	room->len = 0;
	text_add(room, record->data, record->size);
	clear_bytes(event, is_probe, room);
	record->data = (const uint8_t *)room->data;
	return true;
}

void redacted_probes_forget(struct redacted_probes *probes)
{
	map_free(&probes->of_probes, NULL);
	map_free(&probes->of_capture, NULL);
}
