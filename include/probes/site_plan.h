/* Writes down what the kernel is to probe and fetch for one site. */
#pragma once

#include "probes/exits.h"
#include "probes/planned_site.h"
#include "probes/site_values.h"

/*
 * exits is NULL if the return is not wanted, and empty in the kernel. The site takes the filter and
 * the descriptions from values.
 */
struct planned_site site_plan_make(const struct point_context *here, struct site_values *values,
				   const struct exits *exits);
void site_plan_free(struct planned_site *site);
/* Whether the values that are fetched at the return include a global of the program. */
bool site_plan_reads_globals(const struct point_context *here, const struct site_values *values);
/* Appends the fields of the values that are fetched at the entry, or else at the return. */
void site_plan_put_values(struct text *out, const struct point_context *here,
			  const struct site_values *values, bool at_entry);
