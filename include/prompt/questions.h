/* The commands that choose what is shown, and those that look back at the trace. */
#pragma once

#include "prompt/actions.h"

command_action do_failed_only, do_trace_path, do_timestamps, do_since, do_until, do_settings,
	do_report, do_record, do_show, do_threads;
