#include "prompt/commands.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/nearest.h"
#include "output/report.h"
#include "prompt/questions.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static command_action do_help;
static command_offer offer_commands, offer_on_off, offer_reports;

static const struct prompt_command commands[] = {
	{"probe", "SPEC", "Probe a function or a source line",
	 "[ALIAS=][BINARY:]POINT[%entry|%return] [[NAME=]ARG[:TYPE]...] [if FILTER].\n"
	 "POINT is FUNCTION, a glob, FUNCTION+OFFSET, 0xADDRESS, FUNCTION:LINE,\n"
	 "FILE.c:LINE or a marker, %PROVIDER:NAME. Without BINARY it is in the kernel.\n"
	 "  probe vfs_read count if count > 4096\n"
	 "  probe libc:malloc size=$arg1:u64\n"
	 "  probe ./app:load:12 path=config->path\n",
	 do_probe, offer_specs},
	{"library-calls", "[GLOB]", "Show the calls into shared libraries",
	 "It adds the probe PROGRAM:GLOB@plt.\n"
	 "  library-calls str*\n",
	 do_library_calls, NULL},
	{"unprobe", "WHICH", "Remove probes or events",
	 "WHICH is a name, an alias, a glob, or a number that probes shows.\n"
	 "  unprobe vfs_*\n",
	 do_unprobe, offer_probes},
	{"probes", "", "List probes and events, with hits and misses", "", do_probes, NULL},
	{"event", "SYSTEM:NAME [if FILTER]", "Add a kernel tracepoint",
	 "Both parts may be globs.\n"
	 "  event sched:sched_process_*\n",
	 do_event, offer_events},
	{"save", "FILE", "Write the probes to a file", "--probe-file reads it back.\n", do_save,
	 offer_files},
	{"lines", "POINT", "Show the source lines that can be probed", "  lines ./app:load\n",
	 do_lines, offer_specs},
	{"vars", "POINT", "Show the variables at a point", "  vars ./app:load:12\n", do_vars,
	 offer_specs},
	{"list", "KIND [[BINARY:]GLOB]",
	 "Search syscalls, events, functions, markers or containers",
	 "  list functions libc:str*\n"
	 "  list events sched:*\n",
	 do_list, offer_lists},
	{"trace", "SET", "Choose the syscalls to show",
	 "SET is as for -e trace=: names, %classes, /regex, all or none; ! negates it.\n"
	 "  trace %file,read\n"
	 "  trace !futex\n",
	 do_trace, offer_syscalls},
	{"slower-than", "TIME", "Show only calls that take this long",
	 "TIME ends in ns, us, ms, s, m or h. 0 shows all calls again.\n"
	 "  slower-than 5ms\n",
	 do_slower_than, NULL},
	{"where", "TEST|off", "Show only calls whose values pass, as --where",
	 "It replaces the test before it.\n"
	 "  where errno == EACCES\n"
	 "  where file ~ \"*.log\" && ret > 4096\n",
	 do_where, NULL},
	{"failed-only", "on|off", "Show only syscalls that failed, as -Z", "", do_failed_only,
	 offer_on_off},
	{"trace-path", "PATH|off", "Show only syscalls on a path or glob, as -P",
	 "It replaces the paths before it.\n", do_trace_path, offer_files},
	{"timestamps", "on|off|UNIT", "Show the time of day on each line",
	 "UNIT is s, ms, us or ns, or unix for seconds since 1970.\n", do_timestamps, offer_on_off},
	{"settings", "", "List the filters and switches as they are now", "", do_settings, NULL},
	{"report", "KIND [FILE]", "Make any report of the trace so far",
	 "  report errors\n  report flamegraph out.svg\n", do_report, offer_reports},
	{"record", "FILE", "Save the trace so far as a recording", "", do_record, offer_files},
	{"threads", "", "Show the call and the stack of each thread", "", do_threads, NULL},
	{"show", "[COUNT]", "Show the first calls of a recording that pass",
	 "The default is 50 syscalls.\n", do_show, NULL},
	{"since", "TIME|off", "Slice a recording from this time on", "  since 2s\n  since -500ms\n",
	 do_since, NULL},
	{"until", "TIME|off", "Slice a recording up to this time", "  until 14:05:30\n", do_until,
	 NULL},
	{"stacks", "on|off", "Show the user stack under each line, as -k", "", do_stacks,
	 offer_on_off},
	{"decode-fds", "on|all|off", "Show what descriptors refer to, as -y or -yy", "",
	 do_decode_fds, offer_on_off},
	{"string-limit", "SIZE", "Show this many bytes of a buffer, as -s", "", do_string_limit,
	 NULL},
	{"why-slow", "on|off", "Split durations: running, blocked, waiting", "", do_why_slow,
	 offer_on_off},
	{"tls", "on|off", "Show the plain text of TLS", "", do_tls, offer_on_off},
	{"sample", "[HZ|off]", "Sample the stacks of running threads",
	 "The default is 999 a second. report profile adds them up.\n"
	 "  sample 99\n",
	 do_sample, NULL},
	{"watch", "SPEC", "Show each access to a variable or an address",
	 "[BINARY:]VARIABLE[+OFFSET] or 0xADDRESS, then [/BYTES][:w|:rw].\n"
	 "  watch open_files\n"
	 "  watch 0x7f3a12c04010/4:rw\n",
	 do_watch, NULL},
	{"unwatch", "NAME", "Remove a watchpoint", "", do_unwatch, NULL},
	{"dump", "", "Write out what --keep-last holds", "", do_dump, NULL},
	{"summary", "", "Show the counts and times so far", "", do_summary, NULL},
	{"hist", "NAME", "Draw the durations of a call or function",
	 "NAME may be a glob.\n"
	 "  hist read\n",
	 do_hist, offer_counted},
	{"attach", "PID...", "Trace more processes", "", do_attach, offer_processes},
	{"tree", "PID...", "Trace processes with all their descendants", "It needs -f.\n", do_tree,
	 offer_processes},
	{"name", "GLOB", "Trace the processes of a name, now and later",
	 "It needs -f.\n"
	 "  name nginx\n",
	 do_name, NULL},
	{"cgroup", "PATH|UNIT", "Trace all that is in a cgroup, now and later",
	 "It needs -f.\n"
	 "  cgroup nginx.service\n",
	 do_cgroup, offer_files},
	{"container", "NAME|ID", "Trace a container, now and after a restart",
	 "list containers shows them.\n", do_container, NULL},
	{"duration", "TIME", "End the trace after this long",
	 "The processes run on. 0 takes the limit away.\n"
	 "  duration 10m\n",
	 do_duration, NULL},
	{"detach", "PID...", "Stop tracing processes, which run on",
	 "With none left, the prompt stays for attach or quit.\n", do_detach, offer_targets},
	{"pause", "", "Hold the screen still",
	 "The processes and the trace go on, and so does a file from -o.\n", do_pause, NULL},
	{"resume", "", "Show what pause held back, and go on", "", do_resume, NULL},
	{"run", "", "Start the command that --hold keeps back", "", do_run, NULL},
	{"help", "[COMMAND]", "List the commands, or explain one", "", do_help, offer_commands},
	{"quit", "", "End the trace",
	 "Attached processes run on, and a launched command is ended. Ctrl-D is quit.\n", do_quit,
	 NULL},
};

#define FOR_RECORDINGS " show since until "
#define FOR_BOTH \
	" trace slower-than where failed-only trace-path timestamps decode-fds string-limit " \
	"settings " \
	"report record help quit "

static bool suits(const struct prompt_command *command, const struct controls *controls)
{
	char *word = xasprintf(" %s ", command->name);
	bool ok = strstr(FOR_BOTH, word) ||
		  (strstr(FOR_RECORDINGS, word) != NULL) == controls->is_replay;

	free(word);
	return ok;
}

static const struct prompt_command *find(const char *name, struct error *error)
{
	struct nearest nearest;
	struct text shown = {0};

	nearest_init(&nearest, name);
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (!strcmp(commands[i].name, name))
			return &commands[i];
		nearest_offer(&nearest, commands[i].name);
	}
	escape_bytes(&shown, name, strnlen(name, 60), ESCAPE_OCTAL);
	error_set(error, "no command '%s'%s", text_string(&shown),
		  *nearest.best ? nearest_hint(&nearest) : "; help lists them");
	text_free(&shown);
	return NULL;
}

static char *trim(char *line)
{
	size_t length = strlen(line);

	while (length && strchr(PROMPT_BLANKS, line[length - 1]))
		line[--length] = '\0';
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	return line + strspn(line, PROMPT_BLANKS);
}

bool command_parse(char *line, const struct prompt_command **command, const char **argument,
		   struct error *error)
{
	char *name = trim(line);
	char *end = name + strcspn(name, PROMPT_BLANKS);

	*command = NULL;
	*argument = end + strspn(end, PROMPT_BLANKS);
	*end = '\0';
	if (!*name || *name == '#')
		return true;
	*command = find(name, error);
	if (!*command)
		return false;

	const char *usage = (*command)->usage;

	if (**argument && !*usage)
		return fail(error, "%s takes no argument", name);
	if (!**argument && *usage && *usage != '[')
		return fail(error, "usage: %s %s; help %s says more", name, usage, name);
	return true;
}

bool command_run(struct dialogue *dialogue, const char *line, struct error *error)
{
	char *copy = xstrdup(line);
	const struct prompt_command *command;
	const char *argument;
	bool done = command_parse(copy, &command, &argument, error);

	if (done && command && !suits(command, &dialogue->controls))
		done = fail(error, "%s %s", command->name,
			    dialogue->controls.is_replay
				    ? "needs a live trace"
				    : "is for a recording; use --replay FILE --interactive");
	else if (done && command)
		done = command->run(dialogue, argument, error);
	free(copy);
	return done;
}

static void describe(const struct prompt_command *command, struct text *out)
{
	text_printf(out, "%s %-*s%s\n", command->name, 31 - (int)strlen(command->name),
		    command->usage, command->summary);
}

static bool do_help(struct dialogue *dialogue, const char *name, struct error *error)
{
	if (!*name) {
		for (size_t i = 0; i < COUNT_OF(commands); i++)
			if (!dialogue->controls.is_replay ||
			    suits(&commands[i], &dialogue->controls))
				describe(&commands[i], &dialogue->reply);
		text_put(&dialogue->reply,
			 "Tab completes names, and help COMMAND gives examples.\n");
		return true;
	}

	const struct prompt_command *command = find(name, error);

	if (!command)
		return false;
	describe(command, &dialogue->reply);
	text_put(&dialogue->reply, command->details);
	return true;
}

static void offer_on_off(const struct controls *controls, const char *typed,
			 struct completions *out)
{
	(void)controls;
	completions_offer(out, typed, "on");
	completions_offer(out, typed, "off");
}

static void offer_reports(const struct controls *controls, const char *typed,
			  struct completions *out)
{
	(void)controls;
	for (size_t i = 0; report_kind_at(i); i++)
		completions_offer(out, typed, report_kind_at(i)->name);
}

static void offer_commands(const struct controls *controls, const char *typed,
			   struct completions *out)
{
	(void)controls;
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		completions_offer(out, typed, commands[i].name);
}

void command_complete(const struct controls *controls, const char *line, struct completions *out)
{
	const char *typed = line + strspn(line, PROMPT_BLANKS);
	size_t length = strcspn(typed, PROMPT_BLANKS);
	command_offer *offer = offer_commands;

	if (typed[length]) {
		char *name = xmemdup(typed, length);
		struct error unused;
		const struct prompt_command *command = find(name, &unused);

		free(name);
		offer = command && suits(command, controls) ? command->complete : NULL;
		typed += length + strspn(typed + length, PROMPT_BLANKS);
	}
	if (offer)
		offer(controls, typed, out);
	out->start += (size_t)(typed - line);
}
