/* The part of a replay that -p, --tree, --name, --since and --until choose. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* The slice that a recording was made through, as a NOTE_SETTING. */
#define SETTING_KEPT_SLICE "kept-slice="

/* Reads the value of --since or --until. */
bool slice_edge_parse(struct slice_edge *edge, const char *value, struct error *error);
/* The slice in words, to be freed, with the times on the trace's clock. NULL if it is everything.
 */
char *slice_describe(const struct target_config *who, uint64_t since, uint64_t until);
/*
 * A sink that passes on to next only what lies in the slice, and in any that the recording names.
 * It has enough once the slice is over. text may be NULL. It does not destroy next.
 */
struct sink *slice_create(const char *text, struct sink *next);
/* At the end: fails if no process was chosen. */
bool slice_was_met(const struct sink *slice, struct error *error);
/* Whether the replay has passed the end of the options' slice. */
bool slice_is_over(const struct sink *slice);
