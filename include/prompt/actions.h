/* What each of the prompt's commands does. The table in commands.c gives them their names. */
#pragma once

#include "prompt/dialogue.h"

/*
 * Carries out one command, and appends its answer to dialogue->reply. The argument has no blanks
 * around it, and is empty if none was given. Returns false, with the cause in error, if it failed.
 */
typedef bool command_action(struct dialogue *dialogue, const char *argument, struct error *error);

command_action do_probe, do_library_calls, do_tls, do_unprobe, do_probes, do_event, do_save,
	do_lines, do_vars, do_list, do_trace, do_slower_than, do_where, do_summary, do_hist,
	do_stacks, do_why_slow, do_decode_fds, do_string_limit, do_attach, do_tree, do_name,
	do_cgroup, do_container, do_duration, do_detach, do_pause, do_resume, do_run, do_quit,
	do_sample, do_watch, do_unwatch, do_dump;
