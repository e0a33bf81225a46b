#include "wire/field.h"
#include "base/alloc.h"

#include <stdlib.h>
#include <sys/param.h>

struct field field_from(const struct tep_format_field *format)
{
	if (!format || format->offset < 0 || format->offset > UINT16_MAX || format->size < 0 ||
	    format->size > UINT16_MAX)
		return (struct field){0};
	return (struct field){
		.offset = (uint16_t)format->offset,
		.size = (uint16_t)format->size,
		.is_signed = format->flags & TEP_FIELD_IS_SIGNED,
		.dynamic = format->flags & TEP_FIELD_IS_DYNAMIC,
		.relative = format->flags & TEP_FIELD_IS_RELATIVE,
	};
}

struct field field_find(struct tep_event *event, const char *name)
{
	return field_from(tep_find_any_field(event, name));
}

struct span field_bytes(struct field field, const uint8_t *data, size_t size)
{
	size_t offset = field.offset;
	size_t len = field.size;

	if (!len || offset + len > size)
		return (struct span){0};
	if (field.dynamic) {
		uint32_t location = (uint32_t)field_read(field, data, size);

		offset = (location & 0xffff) + (field.relative ? offset + len : 0);
		len = location >> 16;
	}
	return offset + len <= size ? (struct span){data + offset, len} : (struct span){0};
}

void field_string(struct field field, const struct record *record, char *out, size_t size)
{
	struct span span = field_bytes(field, record->data, record->size);
	size_t len = span.data ? strnlen((const char *)span.data, MIN(span.size, size - 1)) : 0;

	if (len)
		memcpy(out, span.data, len);
	out[len] = '\0';
}

/* The print format is left out: it takes the longest, and can crash the library. */
void format_visit(struct span note, void (*visit)(void *context, struct tep_event *event),
		  void *context)
{
	char *system = xmemdup(note.data, note.size);
	char *format = system + MIN(strlen(system) + 1, note.size);
	char *print = strstr(format, "print fmt:");
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	if (tep) {
		tep_set_long_size(tep, sizeof(long));
		tep_parse_format(tep, &event, format,
				 print ? (size_t)(print - format) : strlen(format), system);
		event = tep_get_first_event(tep);
	}
	if (event && event->name && event->system)
		visit(context, event);
	tep_free(tep);
	free(system);
}
