/* The sink that passes on what the filters select, to any number of others. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* Takes over the list, and destroys its sinks with itself. The config must outlive it. */
struct sink *filter_create(const struct filter_config *config, struct sinks sinks);
/* For a live run: has -P look up other names of its files, and tell lookups, which may be NULL. */
void filter_look_up_names(struct sink *sink, const struct notes *lookups);
/* At the end: fails if the options named something that the whole trace did not have. */
bool filter_was_met(const struct sink *filter, struct error *error);
/* Takes over a sink that gets each call and thread, shown or not, after the others; and each loss.
 */
void filter_add_witness(struct sink *filter, struct sink *witness);
