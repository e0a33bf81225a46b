/* Saves threads, descriptors and open calls for a checkpoint, and restores them from one. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder checkpoints_decoder;

/* For a call that a record of its start will open again: gives it the descriptors that it had. */
void checkpoints_save_pins(struct saver *saver, const struct call *call);
