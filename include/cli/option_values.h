/* Reads the values of options into the config. Each is an option_row.apply. */
#pragma once
#include "cli/parser.h"

typedef bool option_reader(struct parser *parser, const char *value, struct error *error);

option_reader read_pids, read_tree, read_name, read_cgroup, read_duration, read_environment,
	read_daemonize, read_detach_on, read_interruptible;
option_reader read_trace_fds, read_dumped_reads, read_dumped_writes, read_syscall_limit,
	read_frame_limit, read_stack_kind, read_overhead;
option_reader read_trace, read_signals, read_status, read_path, read_slower_than;
option_reader read_abbrev, read_verbose, read_raw, read_quiet, read_descriptors, read_decode_pids;
option_reader read_top, read_column, read_string_limit, read_hex, read_constants, read_color;
option_reader read_clock, read_timestamps, read_relative, read_durations;
option_reader read_counters;
option_reader read_probe, read_sample, read_watch, read_probe_file, read_library_calls, read_event,
	read_report, read_buffer_size, read_spool_limit, read_capture;
option_reader read_keep_last, read_trigger, read_rotate;

/* Whether those three fit the other options. With both, --rotate limits the dumps. */
bool history_check(struct config *config, struct error *error);
