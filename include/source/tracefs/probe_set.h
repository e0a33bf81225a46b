/* The user's probes and tracepoints in a running instance. */
#pragma once

#include "probes/complete.h"
#include "probes/resolver.h"
#include "source/tracefs/instance.h"

/* The name that the probes of TLS are removed by. */
#define PROBE_SET_TLS "tls"

struct capture;
struct maps_entry;
struct probe_set;
struct source;
struct tracker;

struct probe_set_options {
	struct instance *instance;
	struct capture *capture; /* if it copies stacks, each hit gets one */
	struct source *hits;	 /* confines uprobes; NULL leaves them to the instance */
	/* Has probe_set_see_mapping() called for all mappings, present and future. May be NULL. */
	void (*follow_mappings)(void *context);
	void *context;
};

/* Loads nothing until a probe needs it. */
struct probe_set *probe_set_create(const struct probe_set_options *options);
void probe_set_destroy(struct probe_set *set);
/* Promises that no probe will be removed. */
void probe_set_fix(struct probe_set *set);
size_t probe_set_count(const struct probe_set *set);
/* For browsing and completion, so that they share what is already loaded. */
struct resolver *probe_set_resolver(struct probe_set *set);

/*
 * Each takes effect at once, or fails and changes nothing. What the user should know, such as a
 * return probe that was left out, is appended to remarks a line at a time.
 */
bool probe_set_add(struct probe_set *set, const char *spec, const struct probe_scope *scope,
		   struct text *remarks, struct error *error);
bool probe_set_add_file(struct probe_set *set, const char *path, const struct probe_scope *scope,
			struct text *remarks, struct error *error);
/* The calls into libraries, of each program in scope, to functions that match. glob may be NULL. */
bool probe_set_add_calls(struct probe_set *set, const char *glob, const struct probe_scope *scope,
			 struct text *remarks, struct error *error);
/* The functions of TLS in a file, each copying up to limit bytes; unless it has them already. */
bool probe_set_add_tls(struct probe_set *set, const char *binary, const struct probe_scope *scope,
		       uint32_t limit, struct text *remarks, struct error *error);
/* 'SYSTEM:NAME [if FILTER]', with globs. */
bool probe_set_add_event(struct probe_set *set, const char *spec, struct text *remarks,
			 struct error *error);
/*
 * Ends the adding of the probes that the trace starts with. Of many, most take effect only now.
 * After a failure to add one of them, the set can only be destroyed.
 */
bool probe_set_start(struct probe_set *set, struct text *remarks, struct error *error);
/* Probes and events by name, alias, number or glob. Says in remarks what went. */
bool probe_set_remove(struct probe_set *set, const char *which, struct text *remarks,
		      struct error *error);

/*
 * Learns that a target has mapped a file. A probe that knows it only by a short name is set there
 * too, with the one process of scope; or if scope is NULL, the trace has ended before it could be.
 */
void probe_set_see_mapping(struct probe_set *set, const struct maps_entry *mapping,
			   const struct probe_scope *scope, struct text *remarks);
/* Appends a line for each probe whose file no target has mapped. False if one's file was never even
 * found. */
bool probe_set_name_unmapped(const struct probe_set *set, const struct tracker *tracker,
			     struct text *out);
/*
 * Takes the probes out of each file that somebody waits to write to. They are set again once that
 * is done and a target is seen to map it. Call it often, as the writer waits until then. Returns
 * whether a writer has finished.
 */
bool probe_set_check_files(struct probe_set *set, struct text *remarks);
/* Posts notes for returns missed since the last time. Cheap when there is no return probe. */
void probe_set_poll(struct probe_set *set);
/* Writes a probe file that probe_set_add_file() reads back. On failure the old one is unchanged. */
bool probe_set_save(const struct probe_set *set, const char *path, struct error *error);

/* Appends a line that confirms the newest probe or event, with its number. */
void probe_set_describe_newest(const struct probe_set *set, struct text *out);
/* Appends the table of probes and events, with the hits and misses that tracker has seen. */
void probe_set_table(const struct probe_set *set, const struct tracker *tracker, struct text *out);
/* Offers the names that probe_set_remove() takes. */
void probe_set_complete(const struct probe_set *set, const char *typed, struct completions *out);
