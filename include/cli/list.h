/* --list, --lines and --vars: what can be traced. */
#pragma once

#include "model/config.h"
#include "probes/resolver.h"

/* kind is syscalls, events or functions; glob may be NULL. */
bool list_kind(struct resolver *resolver, const struct probe_scope *scope, const char *kind,
	       const char *glob, struct text *out, struct error *error);
/* Answers the mode of the command line. */
bool list_answer(const struct config *config, struct text *out, struct error *error);
