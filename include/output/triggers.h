/* Watches the calls that have passed the filters for what --trigger names. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

struct firing {
	const struct trigger *trigger;
	uint64_t time;
	const struct task *task;
	const struct call *call; /* NULL for a signal or an exit */
};

struct trigger_listener {
	void (*fire)(void *context, const struct firing *firing);
	void *context;
};

/* Adds a sink for each trigger. */
void triggers_create(const struct history_config *config, struct trigger_listener listener,
		     struct sinks *sinks);
