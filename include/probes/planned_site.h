/* What the kernel is to probe and fetch for one function or line. */
#pragma once

#include "wire/outputs.h"
#include "wire/probe_notes.h"

/* An exit at an inset has the processor's flags, and counts only if its branch is not taken. */
#define INSET_FIELD "flags"
#define INSET_FILTER INSET_FIELD " & 0x40"

struct planned_place {
	char *place;	     /* as a probe's definition has it */
	char *fields;	     /* " NAME=FETCH:TYPE" for each */
	enum exit_kind kind; /* of an exit */
	char *spare_fields;  /* or NULL; see SPARE_FIELD */
};

struct planned_site {
	struct site_description description; /* less the ids and the exits */
	char *function;
	struct planned_place entry;  /* all NULL if it has none */
	struct planned_place *exits; /* of a kernel function, the entry once more */
	size_t exit_count;
	struct output_recipe recipe;
	char *filter; /* on the entry if there is one; or NULL */
};
