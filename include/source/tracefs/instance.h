/* The private tracefs instance and probe group. Nothing outside them is ever written. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"
#include "wire/note.h"

struct instance;

/*
 * Sweeps up after dead owners, starts the janitor and creates the instance, with no event on.
 * Call it before any thread is started.
 */
struct instance *instance_create(struct error *error);
/* A second instance, with the owner's name, group and janitor. NULL if the kernel refuses. */
struct instance *instance_create_trial(const struct instance *owner);
/* Hands the instance and the group to the janitor, which removes them. A trial goes at once. */
void instance_destroy(struct instance *instance);

/* Where formats and other notes go. */
void instance_set_notes(struct instance *instance, const struct notes *notes);
const struct notes *instance_notes(const struct instance *instance);
/* The name of both the instance and the probe group. */
const char *instance_name(const struct instance *instance);
/* Where tracefs is mounted, for reading what is global, such as kprobe_profile. */
const char *instance_tracefs(const struct instance *instance);

/* The process that will clean up. */
pid_t instance_janitor(const struct instance *instance);
/* As janitor_kill_at_end(). */
void instance_kill_at_end(const struct instance *instance, pid_t whom);

/* Files of the instance, such as "options/userstacktrace". */
bool instance_has(const struct instance *instance, const char *file);
bool instance_read(const struct instance *instance, const char *file, struct text *out);
bool instance_write(struct instance *instance, const char *file, const char *value,
		    struct error *error);
bool instance_append(struct instance *instance, const char *file, const char *value,
		     struct error *error);
/* Returns a close-on-exec descriptor, or -1. */
int instance_open(const struct instance *instance, const char *file, int flags);

/* Adds a line to dynamic_events. A refusal carries the kernel's own reason where it gave one. */
bool instance_define(struct instance *instance, const char *definition, struct error *error);

bool event_exists(const struct instance *instance, const char *system, const char *name);
/* Posts the event's NOTE_FORMAT, once, and returns its id; -1 on failure. */
int event_announce(struct instance *instance, const char *system, const char *name,
		   struct error *error);
/* Announces the event, and turns it on. Uses are counted: it stays on until the last disable. */
bool event_enable(struct instance *instance, const char *system, const char *name,
		  struct error *error);
/* The id of an event that need not be announced, or -1 if there is no such event. */
int event_find_id(struct instance *instance, const char *system, const char *name);
/* As event_enable(), for one whose id has been found, and whose records are not to be decoded. */
bool event_enable_quietly(struct instance *instance, const char *system, const char *name,
			  struct error *error);
bool event_disable(struct instance *instance, const char *system, const char *name,
		   struct error *error);
/* Whether somebody has it on, in which case a kernel filter would affect them too. */
bool event_in_use(const struct instance *instance, const char *system, const char *name);
/* NULL clears the filter. A refusal carries the kernel's reason. */
bool event_filter(struct instance *instance, const char *system, const char *name,
		  const char *filter, struct error *error);
/* Adds a trigger, or removes one that starts with "!". */
bool event_trigger(struct instance *instance, const char *system, const char *name,
		   const char *trigger, struct error *error);
