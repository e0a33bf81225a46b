/* Tab completion for the specs of probes, and for the names of tracepoints. */
#pragma once

#include "probes/resolver.h"

/* Starts as all zeros. Each item replaces the typed text from offset start to its end. */
struct completions {
	size_t start;
	char **items;
	size_t count;
};

/* Adds a copy of candidate if it begins with prefix. */
void completions_offer(struct completions *out, const char *prefix, const char *candidate);
/* Frees the items. */
void completions_free(struct completions *out);

/*
 * Offers what could follow typed, a spec or a point up to the cursor: kernel functions, binaries,
 * their functions, variables, members and types. An item that ends in ':' or '/' should get no
 * space after it.
 */
void complete_spec(struct resolver *resolver, const char *typed, const struct probe_scope *scope,
		   struct completions *out);
/* Offers each SYSTEM: and SYSTEM:NAME that could follow typed. tracefs is where that is mounted. */
void complete_event(const char *tracefs, const char *typed, struct completions *out);
