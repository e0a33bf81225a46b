/*
 * A plan is a spec turned into all that the kernel and the decoder must be told: where to probe,
 * what to fetch there, and how to show it. Each function or line that the spec stands for is one
 * "site". Making a plan touches no tracefs.
 */
#pragma once

#include "probes/planned_site.h"
#include "probes/resolver.h"
#include "probes/spec.h"
#include "symbols/image.h"

/* Starts as all zeros. Its places are good as long as the resolver lasts. */
struct probe_plan {
	struct planned_site *sites;
	size_t count;
	const struct image *file;   /* that is probed; NULL for the kernel */
	const struct image **files; /* all that get breakpoints, as a call may end in another */
	size_t file_count;
	bool is_imported; /* the spec's BINARY only calls the function, which is in this file */
};

/*
 * Makes the plan for a spec. What the user should know of it is appended to remarks, in whole
 * lines. Call probe_plan_free() whether or not it succeeds.
 */
bool probe_plan_make(struct probe_plan *plan, struct resolver *resolver, const struct spec *spec,
		     const struct probe_scope *scope, struct text *remarks, struct error *error);
/* Counts a file among those that get breakpoints. */
void probe_plan_add_file(struct probe_plan *plan, const struct image *file);
void probe_plan_free(struct probe_plan *plan);
