/* The functions that the table of commands names: what each does, and what Tab offers for it. */
#pragma once

#include "prompt/commands.h"

#define PROMPT_BLANKS " \t\r\n\v\f"

typedef bool command_action(struct dialogue *dialogue, const char *argument, struct error *error);
typedef void command_offer(const struct controls *controls, const char *typed,
			   struct completions *out);

command_action do_probe, do_unprobe, do_probes, do_event, do_save, do_lines, do_vars, do_list,
	do_trace, do_slower_than, do_summary, do_hist, do_attach, do_detach, do_pause, do_resume,
	do_run, do_quit;

command_offer offer_specs, offer_probes, offer_events, offer_files, offer_lists, offer_syscalls,
	offer_counted, offer_processes, offer_targets;
