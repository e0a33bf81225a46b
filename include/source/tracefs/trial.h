/*
 * Shows what the kernel really records. A trial is a small instance beside the run's own, which
 * traces only the calling thread, and whose records are read as the kernel's text.
 */
#pragma once

#include "source/tracefs/instance.h"

/* What trial_run() passes to chdir, where it fails, and to nanosleep. */
#define TRIAL_PATH "/dev/null/systrail"
#define TRIAL_SLEEP_NS 1234567

/* NULL if the kernel refuses. Only one may be open at a time; end it with instance_destroy(). */
struct instance *trial_open(const struct instance *owner);
/* Turns an event on, if the kernel has it. */
void trial_add_event(struct instance *trial, const char *system, const char *name);
/* Defines a probe of a kind such as 'p' in the owner's group, and turns it on if it is taken. */
void trial_add_probe(struct instance *trial, char kind, const char *name, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
/* Puts a uprobe on a function of ours that trial_run() calls. */
void trial_add_uprobe(struct instance *trial, const char *name);
/* Makes those calls, writes a file, and returns all that was recorded, for the caller to free. */
char *trial_run(struct instance *trial);
