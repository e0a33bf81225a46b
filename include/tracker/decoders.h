/* The list of every decoder. Only this module knows them all. */
#pragma once

#include "tracker/decoder.h"

/* For tracker_options.decoders. */
extern const struct decoder *const all_decoders[];
