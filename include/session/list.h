/* Answers --list, --lines and --vars, which say what can be traced and trace nothing. */
#pragma once

#include "model/config.h"
#include "probes/resolver.h"

/*
 * Appends a line for each thing of a kind (syscalls, events or functions) that matches the glob, or
 * for all if that is NULL.
 */
bool list_kind(struct resolver *resolver, const struct probe_scope *scope, const char *kind,
	       const char *glob, struct text *out, struct error *error);
/* Appends the answer to whichever of those options the config has. */
bool list_answer(const struct config *config, struct text *out, struct error *error);
