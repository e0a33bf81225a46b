/*
 * What the prompt's commands can do to a running trace. The session fills in this table, so that
 * the prompt need not know it.
 */
#pragma once

#include "model/sink.h"
#include "source/tracefs/probe_set.h"
#include "syscalls/set.h"

enum setting {
	SETTING_FAILED_ONLY,
	SETTING_PATH,
	SETTING_TIMESTAMPS,
	SETTING_SINCE,
	SETTING_UNTIL,
};

/* What to make of the trace so far: a report, or else a recording, or else so many calls. */
struct review {
	const char *report;
	const char *file;
	uint64_t lines;
};

/* The prompt parses the arguments and words the replies. Each call gets context first. */
struct controls {
	void *context;
	bool is_replay; /* what only a live trace can do is then NULL */
	struct probe_set *(*probes)(void *context);
	const struct tracker *(*tracker)(void *context);
	/* A sink from statistics_create() that has seen the whole trace. */
	const struct sink *(*statistics)(void *context);
	/* Its pids are also what detach completes. Valid until the next call. */
	struct probe_scope (*scope)(void *context);

	/* The text is the set as it was typed. */
	bool (*trace)(void *context, const struct syscall_set *set, const char *text,
		      struct error *error);
	void (*slower_than)(void *context, uint64_t ns);
	/* An empty test lets every call pass. */
	bool (*where)(void *context, const char *test, struct error *error);
	/* The value is as for a struct note_switch. */
	bool (*set_switch)(void *context, enum switch_kind kind, uint32_t value,
			   struct error *error);
	/* The value is as it was typed. */
	bool (*set)(void *context, enum setting which, const char *value, struct error *error);
	void (*describe)(void *context, struct text *out);
	bool (*review)(void *context, const struct review *review, struct text *out,
		       struct error *error);
	void (*threads)(void *context); /* answers later */
	/* The rate is a number, "off", or empty for the default. Tells which one it came to. */
	bool (*sample)(void *context, const char *rate, uint32_t *hz, struct error *error);
	bool (*watch)(void *context, const char *spec, struct error *error);
	bool (*unwatch)(void *context, const char *name);
	bool (*dump)(void *context); /* false without a flight recorder */
	bool (*attach)(void *context, pid_t pid, struct error *error);
	bool (*tree)(void *context, pid_t pid, struct error *error);
	bool (*name)(void *context, const char *glob, struct error *error);
	bool (*cgroup)(void *context, const char *word, struct error *error);
	bool (*container)(void *context, const char *word, struct error *error);
	/* Ends the trace so long from now; 0 for never. */
	void (*duration)(void *context, uint64_t ns);
	bool (*detach)(void *context, pid_t pid, struct error *error);
	/* As --list KIND [GLOB]; glob may be NULL. */
	bool (*list)(void *context, const char *kind, const char *glob, struct text *out,
		     struct error *error);

	/* Whether --hold still keeps the command back; run is called only then. */
	bool (*is_held)(void *context);
	bool (*run)(void *context, struct error *error);
	/* Asks the loop to end: attached processes run on, and a launched command is ended. */
	void (*quit)(void *context);
};
