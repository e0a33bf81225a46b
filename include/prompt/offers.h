/* What Tab offers for the argument of each of the prompt's commands. */
#pragma once

#include "probes/complete.h"
#include "prompt/dialogue.h"

/* Adds to out each way in which the argument could go on. typed is the part before the cursor. */
typedef void command_offer(const struct controls *controls, const char *typed,
			   struct completions *out);

command_offer offer_specs, offer_probes, offer_events, offer_files, offer_lists, offer_syscalls,
	offer_counted, offer_processes, offer_targets;
