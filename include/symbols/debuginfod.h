/*
 * Fetches debug files from the servers in DEBUGINFOD_URLS. Each fetch is a process of its own that
 * fills the usual cache, so nobody has to wait for it.
 */
#pragma once

#include <stdbool.h>

struct debuginfod;

enum debuginfod_wait {
	DEBUGINFOD_WAIT_NEVER,	 /* a trace is running */
	DEBUGINFOD_WAIT_BRIEFLY, /* one is about to, and may do without */
	DEBUGINFOD_WAIT_ALWAYS,
};

/* How the user is told of each fetch. */
struct debuginfod_voice {
	void (*say)(const void *context, const char *line);
	const void *context;
};

struct debuginfod *debuginfod_create(struct debuginfod_voice voice, enum debuginfod_wait wait);
/* Ends the fetches that still run. This and all that follow take NULL, which never fetches. */
void debuginfod_destroy(struct debuginfod *self);
/* Makes it DEBUGINFOD_WAIT_NEVER. */
void debuginfod_stop_waiting(struct debuginfod *self);
/*
 * Where the cache has, or would have, the file with this build id in hex; to be freed. NULL if no
 * servers are set.
 */
char *debuginfod_cache_path(const char *id);
/* Asks for that file, once. name is for the user. False while the answer is still to come. */
bool debuginfod_fetch(struct debuginfod *self, const char *id, const char *name);
/* Waits for all answers, unless it is never to wait. False if it has waited for none. */
bool debuginfod_await(struct debuginfod *self);
/* How many answers have come later than debuginfod_fetch() waited. */
unsigned debuginfod_late_answers(struct debuginfod *self);
