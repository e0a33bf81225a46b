/* Hardware watchpoints on the traced threads, through perf's breakpoint events. */
#pragma once

#include "host/maps.h"
#include "probes/watch_spec.h"
#include "source/capture.h"

#define WATCHPOINTS_MAX 4

/* A source with none yet. Its hits have stacks if stacks is set. */
struct source *watchpoints_create(struct source *thread_events, const struct notes *notes,
				  struct capture *capture, bool stacks);
/*
 * Takes over the spec, even on failure, and sets it in the traced threads. A variable must wait for
 * watchpoints_see_mapping().
 */
bool watchpoints_add(struct source *source, struct watch_spec *spec, struct error *error);
/* Removes those of this name; false if there is none. */
bool watchpoints_remove(struct source *source, const char *name);
bool watchpoints_have_variable(const struct source *source);
/* Sets the watchpoints of this file's variables. in_time says that none of its code has run yet. */
void watchpoints_see_mapping(struct source *source, pid_t pid, const struct maps_entry *code,
			     bool in_time, struct text *remarks);
/* Adds a line for each variable whose file no process has mapped. False if any was not set. */
bool watchpoints_name_unset(const struct source *source, struct text *remarks);
