/* The names that perf gives to counters, as far as they can be read without asking the kernel. */
#pragma once

#include "base/error.h"
#include "wire/note.h"

enum counter_form {
	COUNTER_CODED,	    /* cycles, L1-dcache-load-misses or r1a8: type and config are set */
	COUNTER_TRACEPOINT, /* sched:sched_switch */
	COUNTER_OF_UNIT,    /* msr/tsc/ or cpu/event=0x3c,umask=1/ */
};

struct counter_spec {
	enum counter_form form;
	uint32_t type; /* these two as in struct perf_event_attr */
	uint64_t config;
	char group[COUNTER_NAME_SIZE];	/* a tracepoint's system, or the unit */
	char member[COUNTER_NAME_SIZE]; /* its name, or the unit's terms */
	bool user_only;			/* :u */
	bool kernel_only;		/* :k */
};

/* The length of the first name in a list. A comma between slashes belongs to its name. */
size_t counter_name_length(const char *list);
/* Fails for a name that no machine has. */
bool counter_parse(const char *name, struct counter_spec *spec, struct error *error);
/* Whether two names are the same, or two spellings of one counter. */
bool counter_names_agree(const char *a, const char *b);
/* Whether the name is that of a counter of nanoseconds. */
bool counter_is_clock(const char *name);
/* The name of one of the counters that plain --counters takes. */
const char *counter_usual_name(enum counter_id id);
