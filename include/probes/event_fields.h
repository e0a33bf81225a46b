/* How each field of a tracepoint should be shown, going by its type and the event's own format. */
#pragma once

#include <event-parse.h>

#include "probes/filter.h"
#include "wire/probe_notes.h"

struct value_description event_field_describe(struct tep_event *event,
					      const struct tep_format_field *field);

/* Makes the word of a comparison a number if it names a constant of the value, or a character. */
void comparison_resolve(struct comparison *comparison, const struct value_description *value);
