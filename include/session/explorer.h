/* --replay with --interactive: the prompt over a recording, which each command reads anew. */
#pragma once

#include "recording/series.h"
#include "session/review.h"

/* past plays the series. Returns a wait status. */
int explorer_run(struct config *config, struct series *series, struct past_trace past);
