/* Prints the values in the records of probes and events, each by its type. */
#pragma once

#include "tracker/decoder.h"
#include "wire/probe_notes.h"

/* A string in a probe's record, and the one that follows it, if any does. */
struct string_field {
	struct field own, next;
};

/* The fields are those of struct value_description. */
struct shown_value {
	const struct value_description *description;
	struct string_field value;
	struct field pointer;
	struct field length;
	struct field word;
	struct string_field guard, copy_guard, end_guard, length_guard;
	size_t outputs_before;
	struct field spare;
	bool in_kernel;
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

/* Finds the fields of a site's value with this index in its event, which may be NULL. */
struct shown_value probe_values_locate(const struct site_description *site, size_t index,
				       struct tep_event *event);
/*
 * The bytes of a FORMAT_TEXT or FORMAT_BYTES in a record, and whether it has more. data is NULL if
 * it could not be read.
 */
struct span probe_values_copy(const struct shown_value *shown, const struct record *record,
			      bool *cut);
/* Whether the value lay behind a bad pointer. */
bool probe_values_faulted(const struct shown_value *shown, const struct record *record);
/* Whether the record is a spare, and lacks this value. */
bool probe_values_are_spared(const struct shown_value *shown, const struct record *record);
/* The errno that the result of a call holds as a kernel error pointer, or 0. */
int probe_values_error(const struct call *call);
