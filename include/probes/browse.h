/* Looking around before probing: --list, --lines and --vars, and the prompt's commands for them. */
#pragma once

#include "base/text.h"
#include "probes/resolver.h"

/* Each appends whole lines, escaped, to out. Finding nothing is an error. */

/* pattern is [BINARY:]GLOB, or NULL for all of the kernel's. */
bool browse_functions(struct resolver *resolver, const char *pattern,
		      const struct probe_scope *scope, struct text *out, struct error *error);
/* pattern is [SYSTEM:]GLOB or NULL; tracefs is where that is mounted. */
bool browse_events(const char *tracefs, const char *pattern, struct text *out, struct error *error);
bool browse_lines(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		  struct text *out, struct error *error);
bool browse_variables(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		      struct text *out, struct error *error);
