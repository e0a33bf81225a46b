/* The layout of the kernel's events for single calls, syscalls/sys_enter_NAME. */
#pragma once

#include "wire/field.h"

#define PER_CALL_ENTRY "sys_enter_"

static inline bool is_per_call_entry(const struct tep_event *event)
{
	return !strcmp(event->system, "syscalls") &&
	       !strncmp(event->name, PER_CALL_ENTRY, strlen(PER_CALL_ENTRY));
}

/* The number comes first, and the kernel's copies follow the arguments. Returns their count. */
static inline size_t per_call_fields(const struct tep_event *event, struct field *nr,
				     struct field args[6])
{
	const struct tep_format_field *field = event->format.fields;
	size_t count = 0;

	*nr = field_from(field);
	for (field = field ? field->next : NULL; field && count < 6; field = field->next)
		if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
			args[count++] = field_from(field);
	return count;
}
