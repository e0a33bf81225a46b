/* Puts an operation that is in flight into a checkpoint, as the record that submitted it. */
#pragma once

#include "tracker/saver.h"
#include "tracker/uring/uring_submissions.h"

/* position and losses are as in the newest struct captured_request of its ring. */
void submission_save(struct saver *saver, const struct submission *submission, uint32_t position,
		     uint32_t losses, enum abi native);
