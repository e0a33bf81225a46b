/* The test behind -P and --trace-fds. */
#pragma once

#include "model/call.h"
#include "model/config.h"

static inline bool path_filter_is_on(const struct filter_config *config)
{
	return config->paths.count || config->by_descriptor;
}

/* Whether the call uses one of the descriptors, or one of the paths by name or by descriptor. */
bool path_filter_matches(const struct call *call, const struct filter_config *config);
