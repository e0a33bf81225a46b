/* Shows the tracepoints that the user asked for, with their fields decoded. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder events_decoder;

/* So far, for the --event with this number. */
uint64_t events_hits(const struct tracker *tracker, uint32_t number);
