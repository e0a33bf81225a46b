/* Saves threads, descriptors and open calls for a checkpoint, and restores them from one. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder checkpoints_decoder;
