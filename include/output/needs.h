/* What the outputs that the options ask for need of a run. */
#pragma once

#include "model/config.h"

bool config_shows_lines(const struct config *config);
/* Whether a recording is all that the run writes. It then leaves out what the filters hide. */
bool config_records_only(const struct config *config);
/* Whether anything will show what pointers point at. */
bool config_shows_memory(const struct config *config);
bool config_tracks_descriptors(const struct config *config);
/* A recording gets the descriptors' calls too, so that -y and -P can be asked of it later. */
bool config_streams_descriptors(const struct config *config);
/* The signals that get a stack, with bit 0 for signal 1. */
uint64_t config_signals_with_stacks(const struct config *config);
