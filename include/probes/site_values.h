/*
 * The values that one site of a probe fetches, and its filter in terms of them. A site is one of
 * the functions or lines that a spec stands for.
 */
#pragma once

#include "probes/output_reads.h"

struct site_values {
	struct value_fetch *items;
	size_t count;
	struct output_recipe recipe;
	char *filter;	    /* in the kernel's syntax, or NULL */
	bool filters_twice; /* it compares what may be unreadable, which only the tracker can tell
			     */
	bool filters_late; /* it compares a copy, which the kernel cannot, so the tracker applies it
			    */
	/* For each of the spec's arguments: whether it can be read here. */
	bool present[SPEC_ARGUMENT_LIMIT];
};

/*
 * Works out the values for a site that has a probe at its entry, at its return, or both. An
 * argument that it lacks is shown as absent, since another site may have it. A filter that cannot
 * be applied is a failure. Call site_values_free() whether or not it succeeds.
 */
bool site_values_make(struct site_values *values, struct point_context *here, bool has_entry,
		      bool has_return, struct error *error);
/*
 * Sets the error to why the spec's argument with this index cannot be read here, with a caret under
 * the place in the spec. Always returns false.
 */
bool site_values_explain(struct point_context *here, size_t index, bool has_entry, bool has_return,
			 struct error *error);
void site_values_free(struct site_values *values);
