/*
 * The process that removes an instance and its probes once their owner has gone, however it went.
 * An owner is alive while it holds a lock on its instance's directory, which works across pid
 * namespaces and cannot be fooled by a reused pid.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "wire/owner.h"

#define OWNER_NAME_SIZE 32

/* Follows the owner's name in that of its trial instance. */
#define TRIAL_SUFFIX "_try"

struct janitor {
	char name[OWNER_NAME_SIZE]; /* every instance and probe of the owner starts with this */
	pid_t pid;
	int lifeline; /* the janitor acts when this closes */
	int lock;
};

/* Picks a name and forks the janitor, which first sweeps up after dead owners. */
bool janitor_start(struct janitor *janitor, const char *tracefs, struct error *error);
/* Keeps sweepers away while the instance exists but is not locked yet. */
int janitor_begin_claim(const char *tracefs);
/* Locks the new instance, and ends the claim. */
void janitor_end_claim(struct janitor *janitor, const char *tracefs, int claim);
/* Has the janitor first kill this process, or one of the two below. A later order replaces it. */
void janitor_kill_at_end(const struct janitor *janitor, pid_t whom);
#define KILL_NOBODY 0
#define KILL_LISTED (-1) /* all that the instance traces */
/* Lets the janitor work. Waits for it only if asked to. */
void janitor_release(struct janitor *janitor, bool wait);
/* Removes the owner's trial instance now, in this process. */
void janitor_remove_trial(const char *tracefs, const char *owner);
