/* What the kernel must fetch for one value of a probe, and how to show it. */
#pragma once

#include "probes/expression.h"
#include "wire/probe_notes.h"

/* The strings are "FETCH:TYPE" in the kernel's notation, or NULL; see struct value_description. */
struct fetch {
	struct value_description description;
	char *value;
	char *pointer;
	char *guard;
	bool is_exact; /* the field holds just what is shown, so a filter can test it */
};

/* cast is the spec's TYPE or NULL. What cannot be read becomes FORMAT_ABSENT; only a cast fails. */
bool fetch_make(struct fetch *out, const struct view *view, const struct operand *operand,
		const char *cast, struct error *error);
struct fetch fetch_absent(const char *remark);
void fetch_free(struct fetch *fetch);

/* The names that a TYPE can have, ending with NULL. */
extern const char *const fetch_type_names[];
