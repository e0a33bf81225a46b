/* Saves threads, descriptors and open calls for a checkpoint, and restores them from one. */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder checkpoints_decoder;

/* For a call that a record of its start will open again: gives it the descriptors that it had. */
void checkpoints_save_pins(struct saver *saver, const struct call *call);
/* Posts the inputs and the frames of an open syscall, for a stream that has its bare entry. */
void checkpoints_post_inputs(const struct notes *notes, const struct call *call, uint64_t time);
