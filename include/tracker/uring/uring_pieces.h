/* Which of the pieces that come with a submission or a completion are true of its operation. */
#pragma once

#include "tracker/uring/uring_submissions.h"

/* Gives the call those of this run of pieces that hold for it. */
void submission_add_pieces(struct submission *submission, struct span rest);
/* Has the call hold on to the registered files that it names. */
void submission_pin_slots(const struct submission *submission);
/* Leaves the call with only what came with its submission. */
void submission_forget_outputs(struct submission *submission);
/* Whether the vectors differ from those that were submitted. */
bool submission_has_stale_vectors(const struct submission *submission);
