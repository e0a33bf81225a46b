/* Reads the values of options into the config. Each is an option_row.apply. */
#pragma once

#include "base/alloc.h"
#include "cli/parser.h"

typedef bool option_reader(struct parser *parser, const char *value, struct error *error);

/* Adds a copy of the value. It returns true, so that a reader can end with it. */
static inline bool words_keep(struct words *words, const char *value)
{
	ARRAY_PUSH(words->items, words->count, xstrdup(value));
	return true;
}

/* target_values.c */
option_reader read_pids, read_tree, read_name, read_cgroup, read_container, read_duration,
	read_environment, read_user, read_as_caller, read_daemonize, read_detach_on,
	read_interruptible;
/* filter_values.c */
option_reader read_trace, read_signals, read_status, read_path, read_slower_than, read_quiet,
	read_trace_fds, read_syscall_limit, read_where, read_since, read_until;
/* Whether --where and the triggers in its language fit the calls that are traced. */
bool conditions_check(struct config *config, struct error *error);
/* output_values.c */
option_reader read_abbrev, read_verbose, read_raw, read_descriptors, read_dumped_reads,
	read_namespace, read_dumped_writes, read_frame_limit, read_overhead, read_decode_pids,
	read_top, read_column, read_string_limit, read_hex, read_constants, read_color, read_clock,
	read_timestamps, read_relative, read_durations, read_report;
/* source_values.c */
option_reader read_source, read_capture, read_stack_kind, read_library_calls, read_sample,
	read_watch, read_probe, read_probe_file, read_event, read_counters, read_buffer_size,
	read_spool_limit;
/* history_values.c */
option_reader read_keep_last, read_trigger, read_rotate;

/* Whether those three fit the other options. With both, --rotate limits the dumps. */
bool history_check(struct config *config, struct error *error);
/* Adds the names that the paths of -P really have on this machine. */
void paths_add_real(struct filter_config *filter);
