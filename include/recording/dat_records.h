/* Gives other tools each event as the records that tracefs would have written for it. */
#pragma once

#include "base/text.h"
#include "wire/record.h"

/* Appends the payload of the NOTE_FORMAT of one of those; false past the last. */
bool dat_records_format(struct text *out, size_t index);
/* Whether the payload of a NOTE_FORMAT is that of such a record, as the kernel has it. */
bool dat_records_replace(const char *note, size_t size);
/* Gives out the records of a whole event. */
void dat_records_of(const struct record *event, struct record_sink out);
