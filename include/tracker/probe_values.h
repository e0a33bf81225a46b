/* Prints the values in the records of probes and events, each by its type. */
#pragma once

#include "tracker/decoder.h"
#include "wire/probe_notes.h"

struct shown_value {
	const struct value_description *description;
	struct field value;
	struct field pointer;
	struct field guard;
	/* The strings that follow those two in a probe's record, if any do. */
	struct field after_value;
	struct field after_guard;
};

/* What call->site points at, or at a struct that begins with it. */
struct shown_values {
	struct tracker *tracker;
	struct shown_value *arguments; /* those of the entry first */
	size_t count;
	struct shown_value result; /* its description is NULL if there is none */
};

/* Reads call->entry_record and call->return_record. */
extern const struct call_printer probe_values_printer;

/* The errno that the result of a call holds as a kernel error pointer, or 0. */
int probe_values_error(const struct call *call);
