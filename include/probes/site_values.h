/* The values that one site of a probe fetches, and its filter in terms of them. */
#pragma once

#include "probes/value_fetch.h"

struct site_values {
	struct value_fetch *items;
	size_t count;
	char *filter; /* in the kernel's syntax, or NULL */
	/* For each of the spec's arguments: whether it can be read here. */
	bool present[SPEC_ARGUMENT_LIMIT];
};

/*
 * An argument that this site lacks is shown as absent, since another site may have it. A filter
 * that cannot be applied is a failure. Call site_values_free() either way.
 */
bool site_values_make(struct site_values *values, struct point_context *here, bool has_entry,
		      bool has_return, struct error *error);
/* Says why argument index cannot be read at this site, with the position. Returns false. */
bool site_values_explain(struct point_context *here, size_t index, bool has_entry, bool has_return,
			 struct error *error);
void site_values_free(struct site_values *values);
