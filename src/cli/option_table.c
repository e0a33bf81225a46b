#include "cli/option_table.h"

#include "base/alloc.h"
#include "base/nearest.h"
#include "cli/option_values.h"
#include "cli/tips.h"
#include <stdlib.h>

#define FIELD(member) .field = (offsetof(struct config, member) + 1)
#define NO_VALUE VALUE_NEVER, NULL
#define VALUE(name) VALUE_ALWAYS, name
#define MAYBE(name) VALUE_IF_LONG, name
#define HEADING(title) \
	{ \
		.help = (title) \
	}

/* For an option that cannot fail. */
#define ACTION(name, ...) \
	static bool name(struct parser *parser, const char *value, struct error *error) \
	{ \
		struct config *config = parser->config; \
		(void)config; \
		(void)value; \
		(void)error; \
		__VA_ARGS__; \
		return true; \
	}

static bool read_expression(struct parser *parser, const char *value, struct error *error)
{
	static const char *const shorts[][2] = {
		{"t", "trace"},
		{"a", "abbrev"},
		{"v", "verbose"},
		{"x", "raw"},
		{"s", "signal"},
		{"signals", "signal"},
		{"q", "quiet"},
		{"silent", "quiet"},
		{"silence", "quiet"},
		{"r", "read"},
		{"reads", "read"},
		{"w", "write"},
		{"writes", "write"},
		{"fd", "trace-fds"},
		{"fds", "trace-fds"},
		{"trace-fd", "trace-fds"},
		{"decode-fd", "decode-fds"},
		{"decode-pid", "decode-pids"},
	};
	size_t len = strspn(value, "abcdefghijklmnopqrstuvwxyz-");
	struct nearest nearest;

	if (value[len] != '=')
		return option_apply(option_named("trace"), parser, 0, value, error);
	char *typed = xmemdup(value, len);
	const char *name = typed;

	for (size_t i = 0; i < COUNT_OF(shorts); i++)
		name = strcmp(typed, shorts[i][0]) ? name : shorts[i][1];
	nearest_init(&nearest, typed);
	const struct option_row *row;

	for (size_t i = 0; (row = option_at(i)) && !(row->qualifier && !strcmp(row->name, name));
	     i++)
		if (row->qualifier)
			nearest_offer(&nearest, row->name);
	bool ok = row ? option_apply(row, parser, 0, value + len + 1, error)
		      : fail(error, "there is no qualifier '%s'%s", typed, nearest_hint(&nearest));

	free(typed);
	return ok;
}

/* clang-format off */
ACTION(ignore, (void)0)
ACTION(no_debugging, text_put(&config->warnings, "-d has no effect: it logs ptrace stops, and systrail makes none; try --doctor\n"))
ACTION(successful_only, config->filter.status = STATUS_SUCCESSFUL)
ACTION(failed_only, config->filter.status = STATUS_FAILED)
ACTION(no_durations, config->text.durations = false)
/* In strace, each of these two undoes the other. */
ACTION(name_pids, config->style.pids = PID_COMM | (config->as_strace ? 0 : config->style.pids))
ACTION(translate_pids, config->style.pids = PID_TRANSLATION | (config->as_strace ? 0 : config->style.pids))
ACTION(summary_only, config->summary = SUMMARY_ONLY)
ACTION(summary_also, config->summary = SUMMARY_ALSO)
ACTION(replay, config->mode = MODE_REPLAY, words_keep(&config->replays, value))
ACTION(diff, config->mode = MODE_DIFF, config->compared[0] = value)
ACTION(list, config->mode = MODE_LIST, config->subject = value)
ACTION(lines, config->mode = MODE_LINES, config->subject = value)
ACTION(vars, config->mode = MODE_VARS, config->subject = value)
ACTION(doctor, config->mode = MODE_DOCTOR)
ACTION(help, config->mode = MODE_HELP)
ACTION(version, config->mode = MODE_VERSION)

#define TAMPERS "it needs ptrace to stop and change the target, and systrail only watches"

static const struct option_row rows[] = {
	HEADING("What to trace"),
	{'p', "attach", VALUE("PID"), "trace running processes; repeat it, or give a list", .apply = read_pids},
	{'f', "follow-forks", NO_VALUE, "trace threads and children too", FIELD(target.follow)},
	{'F', NULL, NO_VALUE, NULL, FIELD(target.follow)},
	{0, "tree", VALUE("PID"), "a process with its descendants, present and future", .apply = read_tree},
	{0, "name", VALUE("GLOB"), "the processes of this name, running or started later", .apply = read_name},
	{0, "cgroup", VALUE("PATH|UNIT"), "all that is in a cgroup or a systemd unit, now or later", .apply = read_cgroup},
	{0, "container", VALUE("NAME|ID"), "a container of Docker, Podman or a CRI runtime", .apply = read_container},
	{0, "duration", VALUE("TIME"), "stop tracing after this long, as in 30s", .apply = read_duration},
	{0, "all", NO_VALUE, "trace every process on the machine", FIELD(target.all)},
	{'E', "env", VALUE("NAME[=VALUE]"), "set or remove a variable for the command", .apply = read_environment},
	{'u', "user", VALUE("USER"), "run the command as this user", .apply = read_user},
	{0, "as-caller", NO_VALUE, "run it as the user who called sudo, with their home and groups", .apply = read_as_caller},
	{0, "argv0", VALUE("NAME"), "give the command this as its argv[0]", FIELD(target.argv0)},
	{0, "kill-on-exit", NO_VALUE, "kill the command, and with -f its children, if systrail ends first", FIELD(target.kill_on_exit)},
	{0, "syscall-limit", VALUE("COUNT"), "stop tracing after showing this many syscalls", .apply = read_syscall_limit},
	{'b', "detach-on", VALUE("execve"), "stop tracing a process when it runs another program", .apply = read_detach_on},
	{'D', "daemonize", MAYBE("HOW"), "trace as the command's grandchild, not its parent", .apply = read_daemonize},
	{'I', "interruptible", VALUE("WHEN"), "when signals end the trace: anywhere, waiting, never", .apply = read_interruptible},

	HEADING("Filters"),
	{'e', NULL, VALUE("[NAME=]SET"), "the same as --NAME=SET; a bare SET is --trace", .apply = read_expression},
	{0, "trace", VALUE("SET"), "syscalls: names, %class, /regex, all, none, !SET", .apply = read_trace, .qualifier = true},
	{0, "signal", VALUE("SET"), "the signals to show", .apply = read_signals, .qualifier = true},
	{0, "status", VALUE("SET"), "successful, failed, unfinished, unavailable, detached", .apply = read_status, .qualifier = true},
	{'z', "successful-only", NO_VALUE, "only syscalls that succeeded", .apply = successful_only},
	{'Z', "failed-only", NO_VALUE, "only syscalls that failed", .apply = failed_only},
	{0, "failing-only", NO_VALUE, NULL, .apply = failed_only},
	{'P', "trace-path", VALUE("PATH"), "only syscalls on this path or glob, or its descriptors", .apply = read_path},
	{0, "trace-fds", VALUE("SET"), "only syscalls on these descriptors, by number", .apply = read_trace_fds, .qualifier = true},
	{0, "slower-than", VALUE("TIME"), "only calls that took at least this long, as in 5ms", .apply = read_slower_than},
	{0, "where", VALUE("TEST"), "only calls whose values pass, as in 'errno == EACCES'", .apply = read_where},
	{0, "since", VALUE("TIME"), "replay from 2s after the start, -2s, or 12:30:05", .apply = read_since},
	{0, "until", VALUE("TIME"), "replay up to such a time", .apply = read_until},

	HEADING("Probes"),
	{0, "probe", VALUE("SPEC"), "probe a kernel or user function, or a source line", .apply = read_probe},
	{0, "probe-file", VALUE("FILE"), "add the probes in a file, one a line", .apply = read_probe_file},
	{0, "library-calls", MAYBE("GLOB"), "show the calls that go into shared libraries", .apply = read_library_calls},
	{0, "tls", NO_VALUE, "show what is read and written through TLS, as plain text", FIELD(tls)},
	{0, "event", VALUE("SYSTEM:NAME"), "show a tracepoint; 'if FILTER' may follow", .apply = read_event},
	{0, "interactive", NO_VALUE, "a prompt that changes the trace while it runs", FIELD(interactive)},
	{0, "hold", NO_VALUE, "keep the command back until 'run' at the prompt", FIELD(target.hold)},
	{0, "debuginfo", VALUE("FILE"), "take debug information from this file", FIELD(debuginfo)},
	{'k', "stack-traces", NO_VALUE, "the user stack under each line", FIELD(user_stacks)},
	{0, "stack-trace", MAYBE("KIND"), NULL, .apply = read_stack_kind},
	{0, "stack-trace-frame-limit", VALUE("COUNT"), "show at most this many frames of it", .apply = read_frame_limit},
	{0, "kernel-stack", NO_VALUE, "the kernel stack under each line", FIELD(kernel_stacks)},
	{0, "sample", MAYBE("HZ"), "sample the stacks of running threads (999 a second)", .apply = read_sample},
	{0, "watch", VALUE("SPEC"), "show each access to a variable or an address", .apply = read_watch},
	{0, "why-slow", NO_VALUE, "split durations: running, blocked, waiting for a CPU", FIELD(why_slow)},
	{0, "why-failed", NO_VALUE, "after a failed call, its cause", FIELD(why_failed)},

	HEADING("Output"),
	{'o', "output", VALUE("FILE"), "write to FILE, or to '|COMMAND', in place of stderr", FIELD(output)},
	{'A', "output-append-mode", NO_VALUE, "append to the file", FIELD(append)},
	{0, "output-separately", NO_VALUE, "a file FILE.PID for each thread; -ff is this with -f", FIELD(text.separate_files)},
	{0, "json", NO_VALUE, "JSON Lines in place of text", FIELD(json)},
	{0, "color", MAYBE("WHEN"), "auto, always or never", .apply = read_color},
	{'q', "quiet", MAYBE("SET"), "no attach messages; twice, no exit lines either", .apply = read_quiet, .qualifier = true},
	{0, "silent", MAYBE("SET"), NULL, .apply = read_quiet},
	{0, "silence", MAYBE("SET"), NULL, .apply = read_quiet},
	{'t', NULL, NO_VALUE, "time of day; -tt with microseconds; -ttt since 1970", .apply = read_clock},
	{0, "absolute-timestamps", MAYBE("FORMAT"), "time or unix, and s, ms, us or ns", .apply = read_timestamps},
	{0, "timestamps", MAYBE("FORMAT"), NULL, .apply = read_timestamps},
	{'r', "relative-timestamps", MAYBE("UNIT"), "the time since the line before", .apply = read_relative},
	{'T', "syscall-times", MAYBE("UNIT"), "each call's duration (the default)", .apply = read_durations},
	{0, "no-durations", NO_VALUE, "leave durations out", .apply = no_durations},
	{'a', "columns", VALUE("COLUMN"), "align results at this column (40)", .apply = read_column},
	{'n', "syscall-number", NO_VALUE, "each syscall's number", FIELD(text.numbers)},
	{'i', "instruction-pointer", NO_VALUE, "the address that each syscall returns to", FIELD(style.instruction_pointers)},
	{0, "always-show-pid", NO_VALUE, "the pid on every line, even of a single thread", FIELD(text.always_pid)},
	{'Y', NULL, NO_VALUE, "each thread's name after its pid, in arguments too", .apply = name_pids},
	{0, "pidns-translation", NO_VALUE, "after a pid of another namespace, the same in systrail's", .apply = translate_pids},
	{0, "namespace", VALUE("new"), "the ids of the namespaces that a call enters", .apply = read_namespace, .qualifier = true},
	{0, "decode-pids", VALUE("SET"), "comm is -Y, and pidns is --pidns-translation", .apply = read_decode_pids, .qualifier = true},

	HEADING("Arguments"),
	{'s', "string-limit", VALUE("SIZE"), "show this many bytes of a buffer (32)", .apply = read_string_limit},
	{'x', NULL, NO_VALUE, "binary strings in hex; twice, all strings", .apply = read_hex},
	{0, "strings-in-hex", MAYBE("WHICH"), "non-ascii-chars, non-ascii or all", .apply = read_hex},
	{'y', "decode-fds", MAYBE("SET"), "each descriptor's path; twice, socket addresses too", .apply = read_descriptors, .qualifier = true},
	{'N', "arg-names", NO_VALUE, "each argument's name before its value", FIELD(style.argument_names)},
	{'v', "no-abbrev", NO_VALUE, "structures and the environment in full", .apply = read_abbrev},
	{0, "abbrev", VALUE("SET"), "the syscalls whose structures are shortened (all)", .apply = read_abbrev, .qualifier = true},
	{0, "verbose", VALUE("SET"), "the syscalls whose structures are decoded (all)", .apply = read_verbose, .qualifier = true},
	{0, "raw", VALUE("SET"), "the syscalls shown as numbers, with nothing captured", .apply = read_raw, .qualifier = true},
	{0, "read", VALUE("SET"), "dump in hex all that is read from these descriptors", .apply = read_dumped_reads, .qualifier = true},
	{0, "write", VALUE("SET"), "the same for all that is written", .apply = read_dumped_writes, .qualifier = true},
	{'X', "const-print-style", VALUE("STYLE"), "constants as abbrev, raw or verbose", .apply = read_constants},

	HEADING("Reports and recordings"),
	{'c', "summary-only", NO_VALUE, "a table of calls, errors and wall times, and no lines", .apply = summary_only},
	{'C', "summary", NO_VALUE, "the lines, and then that table", .apply = summary_also},
	{'S', "summary-sort-by", VALUE("COLUMN"), "sort it by time, calls, errors, name or nothing", FIELD(summary_sort)},
	{'U', "summary-columns", VALUE("COLUMNS"), "choose its columns", FIELD(summary_columns)},
	{'O', "summary-syscall-overhead", VALUE("TIME"), "take this much off each syscall's time in it", .apply = read_overhead},
	{'w', "summary-wall-clock", NO_VALUE, "accepted: the times are always wall times", .apply = ignore},
	{0, "report", VALUE("KIND"), "a report in place of the lines; the kinds are below", .apply = read_report},
	{0, "top", VALUE("N"), "only the first N rows of each table of a report", .apply = read_top},
	{0, "counters", MAYBE("NAMES"), "totals at the end: the usual ones, or these by name", .apply = read_counters},
	{0, "record", VALUE("FILE"), "save the trace as a trace.dat", FIELD(record)},
	{0, "redact", NO_VALUE, "leave buffers, arguments and stack copies out of all output", FIELD(redacts)},
	{0, "replay", VALUE("FILE"), "read a saved trace through any filter or report; repeat it", .apply = replay},
	{0, "diff", VALUE("FILE FILE"), "where two recorded runs went different ways", .apply = diff},
	{0, "rotate", VALUE("SIZE[,N]"), "start a new file at this size, and keep the last N", .apply = read_rotate},
	{0, "keep-last", VALUE("TIME|SIZE"), "keep only the recent past, and write it at a trigger", .apply = read_keep_last},
	{0, "trigger", VALUE("WHEN"), "slower=TIME, signal=NAME, probe=NAME, exit, or a TEST", .apply = read_trigger},

	HEADING("Other"),
	{0, "list", VALUE("KIND"), "syscalls, events, functions, markers or containers", .apply = list},
	{0, "lines", VALUE("POINT"), "a function's source, with the lines that can be probed", .apply = lines},
	{0, "vars", VALUE("POINT"), "the variables at a function or a line", .apply = vars},
	{0, "source", VALUE("WHERE"), "where calls come from: auto, tracefs or bpf", .apply = read_source},
	{0, "capture", VALUE("HOW"), "where pointer data comes from: auto, bpf, tracefs or none", .apply = read_capture},
	{0, "buffer-size", VALUE("SIZE"), "the kernel's ring for each CPU (16M)", .apply = read_buffer_size},
	{0, "spool-limit", VALUE("SIZE"), "the most backlog to keep for slow output (1G)", .apply = read_spool_limit},
	{0, "seccomp-bpf", NO_VALUE, "accepted: filtering is always done in the kernel", .apply = ignore},
	{0, "doctor", NO_VALUE, "what this kernel and these rights allow", .apply = doctor},
	{'V', "version", NO_VALUE, "the version", .apply = version},
	{'h', "help", NO_VALUE, "this text", .apply = help},

	/* The rest of strace's. */
	{'d', "debug", NO_VALUE, NULL, .apply = no_debugging},
	{0, "tips", MAYBE("WHICH"), NULL, .apply = read_tips},
	{0, "inject", VALUE("SET"), NULL, .refusal = TAMPERS, .qualifier = true},
	{0, "fault", VALUE("SET"), NULL, .refusal = TAMPERS, .qualifier = true},
	{0, "kvm", VALUE("vcpu"), NULL, .refusal = "it needs ptrace to read the vCPU's memory; try --event kvm:kvm_exit", .qualifier = true},
	{0, "secontext", MAYBE("WHICH"), NULL, .refusal = "it needs ptrace to hold the target while its contexts are looked up", .qualifier = true},
};
/* clang-format on */

const struct option_row *option_at(size_t index)
{
	return index < COUNT_OF(rows) ? &rows[index] : NULL;
}

const struct option_row *option_named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (rows[i].name && !strcmp(rows[i].name, name))
			return &rows[i];
	return NULL;
}

bool option_apply(const struct option_row *row, struct parser *parser, char letter,
		  const char *value, struct error *error)
{
	ARRAY_PUSH(parser->uses, parser->use_count, (struct option_use){letter, row->name, value});
	if (row->refusal)
		return fail(error, "%s is not available: %s", row->name, row->refusal);
	if (row->apply)
		return row->apply(parser, value, error);
	void *field = (char *)parser->config + row->field - 1;

	if (row->takes == VALUE_NEVER)
		*(bool *)field = true;
	else
		*(const char **)field = value;
	return true;
}
