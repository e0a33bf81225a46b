/* Finds what the options of a replay ask for that its recordings do not hold. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

/* The config must outlive it. */
struct sink *unrecorded_create(const struct config *config);
/* Once the stream has ended, appends a line for each such thing. */
void unrecorded_describe(const struct sink *sink, struct text *out);
