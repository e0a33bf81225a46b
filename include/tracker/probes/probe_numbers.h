/* Prints one number of a probe or an event, in the format that its type asks for. */
#pragma once

#include "tracker/decoder.h"
#include "wire/probe_notes.h"

/* raw is as the record has it. The tracker names the kernel's symbols. */
enum value_kind probe_number_put(struct text *out, const struct value_description *type,
				 uint64_t raw, const struct style *style, struct tracker *tracker);
/* A kernel pointer, or the error that it stands for. */
enum value_kind probe_pointer_put(struct text *out, uint64_t value);
/* That error, or 0. */
int probe_pointer_error(uint64_t value);
