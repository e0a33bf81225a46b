/* A field of an event: located once by name, then read from each record within its bounds. */
#pragma once

#include <event-parse.h>
#include <stdbool.h>
#include <string.h>

#include "base/span.h"
#include "wire/record.h"

struct field {
	uint16_t offset;
	uint16_t size; /* 0 if the event has no such field */
	bool is_signed;
	bool dynamic;  /* __data_loc or __rel_loc */
	bool relative; /* __rel_loc */
};

/* The event's field of this name, common ones included; its size is 0 if there is none. */
struct field field_find(struct tep_event *event, const char *name);
/* The same for a field that libtraceevent has already found, or for NULL. */
struct field field_from(const struct tep_format_field *format);
/* The bytes of an array or a dynamic field; data is NULL if they lie outside the record. */
struct span field_bytes(struct field field, const uint8_t *data, size_t size);
/* Copies a string field, cut to fit and NUL-terminated. */
void field_string(struct field field, const struct record *record, char *out, size_t size);

/* Parses the fields in the payload of a NOTE_FORMAT. The event is valid only inside visit(). */
void format_visit(struct span note, void (*visit)(void *context, struct tep_event *event),
		  void *context);

/* Sign-extended if the field is signed; 0 if it is missing or lies outside the record. */
static inline uint64_t field_read(struct field field, const uint8_t *data, size_t size)
{
	union {
		uint64_t u64;
		uint32_t u32;
		uint16_t u16;
	} v;

	if ((size_t)field.offset + field.size > size)
		return 0;
	data += field.offset;
	switch (field.size) {
	case 8:
		memcpy(&v.u64, data, 8);
		return v.u64;
	case 4:
		memcpy(&v.u32, data, 4);
		return field.is_signed ? (uint64_t)(int64_t)(int32_t)v.u32 : v.u32;
	case 2:
		memcpy(&v.u16, data, 2);
		return field.is_signed ? (uint64_t)(int64_t)(int16_t)v.u16 : v.u16;
	case 1:
		return field.is_signed ? (uint64_t)(int64_t)(int8_t)*data : *data;
	default:
		return 0;
	}
}

/* field_read() of a record. */
static inline uint64_t field_number(struct field field, const struct record *record)
{
	return field_read(field, record->data, record->size);
}

/* Whether this is the event system:name. */
static inline bool event_is(const struct tep_event *event, const char *system, const char *name)
{
	return !strcmp(event->name, name) && !strcmp(event->system, system);
}
