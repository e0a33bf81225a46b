/*
 * Looking around before probing: the answers to --list, --lines and --vars, and to the prompt's
 * commands of those names.
 */
#pragma once

#include "base/text.h"
#include "probes/resolver.h"

/* Each of these appends whole lines, escaped, to out. Finding nothing is a failure. */

/* Lists the functions that match [BINARY:]GLOB, or all of the kernel's if pattern is NULL. */
bool browse_functions(struct resolver *resolver, const char *pattern,
		      const struct probe_scope *scope, struct text *out, struct error *error);
/* Lists the markers of BINARY[:%PROVIDER:NAME], each as a spec's POINT with its arguments. */
bool browse_markers(struct resolver *resolver, const char *pattern, const struct probe_scope *scope,
		    struct text *out, struct error *error);
/*
 * Lists the tracepoints that match [SYSTEM:]GLOB, or all if pattern is NULL. tracefs is where that
 * is mounted.
 */
bool browse_events(const char *tracefs, const char *pattern, struct text *out, struct error *error);
/* Lists the source around a spec's POINT, with a number on each line that can be probed. */
bool browse_lines(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		  struct text *out, struct error *error);
/* Lists the variables at a spec's POINT, with their types. */
bool browse_variables(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		      struct text *out, struct error *error);
