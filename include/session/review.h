/* Plays a past trace through a pipeline of its own, for one command of the prompt. */
#pragma once

#include "prompt/controls.h"
#include "session/pipeline.h"

struct past_trace {
	/* Feeds it all to a pipeline that has started. */
	void (*play)(void *context, struct pipeline *pipeline, struct text *messages);
	void *context;
};

/* Appends what the options in base make of the trace, with the output that was asked for. */
bool review_run(const struct config *base, const struct review *review, struct past_trace trace,
		struct text *out, struct error *error);
