/* JSON Lines: one object for each finished call or event. docs/json.md has the schema. */
#pragma once

#include "model/config.h"
#include "model/sink.h"
#include "output/output.h"

/* The config and the output must outlive the sink. */
struct sink *json_create(const struct config *config, struct output *output);

/* The "type" of a call: "syscall", "probe" or "event". */
const char *json_call_type(const struct call *call);
/* What follows "args": for a signal, and for the end of a thread. */
void json_signal_args(struct text *out, const struct signal_event *event,
		      const struct style *style);
void json_exit_args(struct text *out, const struct task_event *event);
/* The "name" of a thread's end, or NULL if the event is not one. */
const char *json_exit_name(const struct task_event *event);
