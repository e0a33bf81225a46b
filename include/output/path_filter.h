/* The test behind -P. */
#pragma once

#include "model/call.h"

/* Whether the call names one of the paths, directly or through a descriptor. */
bool path_filter_matches(const struct call *call, char *const *paths, size_t count);
