/* The sink that passes on what the filters select, to any number of others. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

#define FILTER_SINKS_MAX 8

/* Takes over the sinks, and destroys them with itself. */
struct sink *filter_create(const struct filter_config *config, struct sink *const *sinks,
			   size_t count);
