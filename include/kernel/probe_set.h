/* The user's probes and tracepoints in a running instance. */
#pragma once

#include <sys/types.h>

#include "kernel/instance.h"

struct probe_set;

/* Whose files a spec's BINARY means. */
struct probe_scope {
	const pid_t *pids; /* running targets, whose maps and root directory are searched */
	size_t pid_count;
	const char *command;   /* the path of a command that has not started yet, or NULL */
	const char *debuginfo; /* --debuginfo, or NULL */
};

/* Loads nothing until a probe needs it. */
struct probe_set *probe_set_create(struct instance *instance);
void probe_set_destroy(struct probe_set *set);

/*
 * Each takes effect at once, or fails and changes nothing. What the user should know, such as a
 * return probe that was left out, is appended to remarks a line at a time.
 */
bool probe_set_add(struct probe_set *set, const char *spec, const struct probe_scope *scope,
		   struct text *remarks, struct error *error);
bool probe_set_add_file(struct probe_set *set, const char *path, const struct probe_scope *scope,
			struct text *remarks, struct error *error);
/* 'SYSTEM:NAME [if FILTER]', with globs. */
bool probe_set_add_event(struct probe_set *set, const char *spec, struct text *remarks,
			 struct error *error);
/* Probes and events by name, alias, number or glob. */
bool probe_set_remove(struct probe_set *set, const char *which, struct text *remarks,
		      struct error *error);

/* Posts notes for returns missed since the last time. Cheap when there is no return probe. */
void probe_set_poll(struct probe_set *set);
/* Writes a probe file that probe_set_add_file() reads back. */
bool probe_set_save(const struct probe_set *set, const char *path, struct error *error);
