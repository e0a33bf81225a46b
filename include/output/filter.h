/* The sink that passes on what the filters select, to any number of others. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* Takes over the list, and destroys its sinks with itself. The config must outlive it. */
struct sink *filter_create(const struct filter_config *config, struct sinks sinks);
