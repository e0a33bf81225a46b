/* The functions through which each TLS library takes and gives plain text. */
#pragma once

#include "probes/plan.h"

/* The system's libraries that have them, as a spec names a binary. The list ends with NULL. */
extern const char *const tls_libraries[];

/* Whether the file has any of them. It is not kept open. */
bool tls_table_covers(const char *binary, const struct probe_scope *scope);
/* One plan for all that it has, each copying up to limit bytes. Free it even on failure. */
bool tls_table_plan(struct probe_plan *plan, struct resolver *resolver, const char *binary,
		    const struct probe_scope *scope, uint32_t limit, struct text *remarks,
		    struct error *error);
