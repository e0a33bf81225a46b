/* Watches the calls that have passed the filters for what --trigger names. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

struct trigger_listener {
	/* who is the call or the process that has set it off. */
	void (*fire)(void *context, uint64_t time, const struct trigger *trigger, const char *who,
		     const struct task *task);
	void *context;
};

/* Adds a sink for each trigger. */
void triggers_create(const struct history_config *config, struct trigger_listener listener,
		     struct sinks *sinks);
