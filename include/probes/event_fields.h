/* How each field of a tracepoint should be shown, going by its type and the event's own format. */
#pragma once

#include <event-parse.h>

#include "probes/filter.h"
#include "wire/probe_notes.h"

/*
 * Decides how to show one field: as a string, a pointer, flags, a number and so on. The caller owns
 * the strings and constants in the result.
 */
struct value_description event_field_describe(struct tep_event *event,
					      const struct tep_format_field *field);

/*
 * Lets a filter use the words that are shown: if the comparison's word names one of the value's
 * constants, or is a character, it becomes that number.
 */
void comparison_resolve(struct comparison *comparison, const struct value_description *value);
