/* The trace as lines of text, in strace's grammar. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/levels.h"
#include "output/output.h"

/* What a text sink keeps about the open calls. Starts as all zeros. */
struct text_calls {
	struct call_table written;
	struct levels levels;
};

/*
 * The config and the output must outlive the sink. shared is NULL, except among sinks that divide
 * one trace between them, where a call may begin in one and end in another.
 */
struct sink *text_sink_create(const struct config *config, struct output *output,
			      struct text_calls *shared);
void text_calls_free(struct text_calls *calls);
