/* --where: the language of a probe's "if", over the values of any call. */
#pragma once

#include "model/syscall_set.h"
#include "output/where_test.h"

struct where {
	struct probe_filter parsed;
	struct where_test *tests; /* one for each comparison */
	struct where_scratch scratch;
};

/* Returns NULL, with the cause, for a mistake that needs no knowledge of the calls. */
struct where *where_create(const char *text, struct error *error);
/* Accepts NULL. */
void where_destroy(struct where *where);
/*
 * Checks the names and constants against these syscalls. With has_probes, a name that none of them
 * has is left to where_was_met().
 */
bool where_check(const char *text, const struct syscall_set *syscalls, bool has_probes,
		 struct error *error);
/* Whether a valid text asks what descriptors refer to. Accepts NULL. */
bool where_needs_descriptors(const char *text);

/* Of a call that is still open: whether it holds however the call ends. A NULL where always does.
 */
bool where_holds(struct where *where, const struct call *call);
/* At the end: fails for a name that neither these syscalls nor any probe that was hit has. */
bool where_was_met(struct where *where, const struct syscall_set *syscalls, struct error *error);
