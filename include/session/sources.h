/* Chooses a run's capture, and opens its sources. No other part of the session knows their kinds.
 */
#pragma once

#include "model/config.h"
#include "source/capture.h"
#include "source/tracefs/pid_list.h"

/* As --capture asks; NULL on failure. If BPF was passed over, bpf_cause says why. */
struct capture *sources_choose_capture(const struct config *config, struct instance *instance,
				       struct error *bpf_cause, struct error *error);
/* Opens each source. What the user should know is added to remarks. */
bool sources_open(struct sources *sources, const struct config *config, struct capture *capture,
		  struct pid_list *pids, struct text *remarks, struct error *error);
