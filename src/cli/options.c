#include "cli/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "cli/option_table.h"
#include "cli/option_values.h"
#include "cli/strace_rules.h"
#include "output/path_filter.h"
#include "output/report.h"
#include "source/perf/sampler.h"
#include "syscalls/print.h"
#include "tracker/descriptors/descriptors_effects.h"

/* getopt_long() returns this plus the row's index for a long option. */
#define LONG_BASE 256
#define HELP_COLUMN 32
#define SEE_HELP "; see systrail --help"

static void set_defaults(struct config *config, const char *program)
{
	const char *name = program ? strrchr(program, '/') : NULL;
	bool as_strace = program && !strcmp(name ? name + 1 : program, "strace");
	struct error ignored;

	*config = (struct config){
		.as_strace = as_strace,
		.program = as_strace ? program : "systrail",
		.filter = {.signals = UINT64_MAX,
			   .status = STATUS_ALL,
			   .literal_paths = as_strace,
			   .no_uring = as_strace},
		.text = {.relative_decimals = 6,
			 .durations = !as_strace,
			 .duration_decimals = 6,
			 .column = 40,
			 .color = as_strace ? COLOR_NEVER : COLOR_AUTO},
		.spool_limit = UINT64_C(1) << 30,
	};
	syscall_set_parse(&config->filter.syscalls, "all", &ignored);
	style_init(&config->style);
}

static struct option *describe_options(struct text *letters)
{
	static const int arguments[] = {[VALUE_NEVER] = no_argument,
					[VALUE_ALWAYS] = required_argument,
					[VALUE_IF_LONG] = optional_argument};
	struct option *longs = NULL;
	size_t count = 0;

	/* Stop at the command, and tell a missing value from an unknown option. */
	text_put(letters, "+:");
	for (size_t i = 0; option_at(i); i++) {
		const struct option_row *row = option_at(i);

		if (row->letter)
			text_printf(letters, "%c%s", row->letter,
				    row->takes == VALUE_ALWAYS ? ":" : "");
		if (row->name)
			ARRAY_PUSH(longs, count,
				   (struct option){row->name, arguments[row->takes], NULL,
						   LONG_BASE + (int)i});
	}
	ARRAY_PUSH(longs, count, (struct option){0});
	return longs;
}

static const struct option_row *row_of(int code)
{
	if (code >= LONG_BASE)
		return option_at((size_t)code - LONG_BASE);
	for (size_t i = 0; code && option_at(i); i++)
		if (option_at(i)->letter == code)
			return option_at(i);
	return NULL;
}

/* Only the options that --help lists are offered. */
static void reject_name(const char *name, struct error *error)
{
	struct text longer = {0};
	struct nearest nearest;
	size_t starts = 0;

	nearest_init(&nearest, name);
	for (size_t i = 0; option_at(i); i++) {
		const struct option_row *row = option_at(i);
		bool fits = row->name && !strncmp(row->name, name, strlen(name));

		starts += fits;
		if (row->name && row->help)
			nearest_offer(&nearest, row->name);
		if (fits && row->help)
			text_printf(&longer, "%s--%s", longer.len ? ", " : "", row->name);
	}
	if (starts > 1 && longer.len)
		error_set(error, "--%s starts more than one option; write it out: %s", name,
			  text_string(&longer));
	else if (nearest.best[0])
		error_set(error, "there is no option --%s; did you mean --%s?", name, nearest.best);
	else
		error_set(error, "there is no option --%s" SEE_HELP, name);
	text_free(&longer);
}

static bool reject(int code, const char *word, struct error *error)
{
	const struct option_row *row = row_of(optopt);

	if (row && code == ':')
		return fail(error, "%s needs a value: %s", word, row->value_name);
	if (row)
		return fail(error, "--%s takes no value", row->name);
	if (optopt)
		return fail(error, "there is no option -%c" SEE_HELP, optopt);
	char *name = xmemdup(word + 2, strcspn(word + 2, "="));

	reject_name(name, error);
	free(name);
	return false;
}

/* code is what getopt_long() returned for this word of the command line. */
static bool read_option(struct parser *parser, int code, const char *word, struct error *error)
{
	const struct option_row *row = row_of(code);
	bool as_strace = parser->config->as_strace;
	char letter = (char)(code < LONG_BASE ? code : 0);

	if (!row)
		return as_strace ? strace_reject(code, row_of(optopt), word, error)
				 : reject(code, word, error);
	if (option_apply(row, parser, letter, row->takes ? optarg : NULL, error))
		return true;
	if (as_strace)
		return strace_reword(parser, error);
	return letter ? fail(error, "-%c: %s", letter, error->text)
		      : fail(error, "--%s: %s", row->name, error->text);
}

static bool read_options(struct parser *parser, int argc, char **argv, struct error *error)
{
	struct text letters = {0};
	struct option *longs = describe_options(&letters);
	enum mode *mode = &parser->config->mode;
	bool ok = true;

	optind = 0;
	for (int code;
	     ok && *mode != MODE_HELP && *mode != MODE_VERSION &&
	     (code = getopt_long(argc, argv, text_string(&letters), longs, NULL)) != -1;) {
		ok = read_option(parser, code, argv[optind - 1], error);
	}
	free(longs);
	text_free(&letters);
	return ok;
}

static void add_up_letters(const struct parser *parser)
{
	static const unsigned quiet[] = {0, QUIET_ATTACH | QUIET_PERSONALITY,
					 QUIET_ATTACH | QUIET_PERSONALITY | QUIET_EXIT, QUIET_ALL};
	struct config *config = parser->config;

	config->target.follow |= config->target.all;
	config->text.separate_files |= parser_count(parser, 'f') > 1;
	/* As in strace, -ff with no file, or with no lines to put in one, is only -f. */
	config->text.separate_files &= config->output != NULL;
	config->filter.quiet |= quiet[MIN(parser_count(parser, 'q'), COUNT_OF(quiet) - 1)];
}

/* Whether there are targets that systrail does not start. */
static bool attaches(const struct target_config *target)
{
	return target->pid_count || target->all || target->names.count || target->cgroups.count ||
	       target->containers.count;
}

static bool check_target(const struct config *config, struct error *error)
{
	const struct target_config *target = &config->target;

	if (!target->command && !attaches(target))
		return fail(error,
			    "nothing to trace: give a command, -p PID or --replay FILE" SEE_HELP);
	if (config->filter.slice.since.kind || config->filter.slice.until.kind)
		return fail(error,
			    "--since and --until slice a replay; --duration ends a live trace");
	if (target->all && target->pid_count)
		return fail(error,
			    "--all already includes the processes of -p; give only one of them");
	if (target->all &&
	    (target->names.count || target->cgroups.count || target->containers.count))
		return fail(error, "--all already includes the processes of --name and --cgroup, "
				   "and of --container; "
				   "give only one of them");
	if (!target->command &&
	    (target->hold || target->user || target->daemonize || target->argv0))
		return fail(error, "--hold, -u, --as-caller, -D and --argv0 are for a command, and "
				   "none was given");
	if (target->kill_on_exit && attaches(target))
		return fail(
			error,
			"--kill-on-exit is for a command, and cannot go with -p or --all, nor with "
			"--tree, --name or --cgroup");
	if (config->frame_limit && !config->user_stacks)
		return fail(error, "--stack-trace-frame-limit needs -k");
	if (target->hold && !config->interactive)
		return fail(error, "--hold needs --interactive, where 'run' starts the command");
	if (target->daemonize && config->interactive)
		return fail(error,
			    "-D leaves the terminal to the command, so there can be no prompt");
	return true;
}

static bool check_replay(const struct config *config, struct error *error)
{
	const struct target_config *target = &config->target;

	if (config->interactive && (config->output || config->record || config->reports.count ||
				    config->summary || target->hold))
		return fail(error, "the prompt over a recording takes no -o, --record, --report, "
				   "-c or --hold; "
				   "use its commands report and record");
	if (target->all || target->cgroups.count || target->containers.count)
		return fail(error, "a replay is sliced by -p, --tree and --name, not by --all or "
				   "--cgroup, nor by --container");
	if (target->command)
		return fail(error,
			    "--replay reads a file, and cannot also trace a command or a process");
	if (target->duration_ns)
		return fail(error, "--duration ends a live trace, and cannot go with --replay");
	if (config->probes.count || config->probe_files.count || config->library_calls.count ||
	    config->events.count || config->watches.count || config->sample_hz)
		return fail(error, "a recording shows the probes and events that it was made with; "
				   "--probe, --library-calls, --event, --watch and --sample "
				   "need a live trace");
	return true;
}

static bool check_output(const struct config *config, struct error *error)
{
	bool piped = config->output && (*config->output == '|' || *config->output == '!');

	if (config->text.separate_files &&
	    (piped || config->json || config->summary || config->reports.count || config->counters))
		return fail(error,
			    "-ff writes text lines to a file for each thread, so it cannot go "
			    "with a pipe, --json, a summary or a report; use -f");
	return reports_check(config, error);
}

/* Whether the run need trace no more calls than this report wants. */
static bool is_only_for(const struct config *config, const char *report)
{
	return config->reports.count == 1 && !strcmp(config->reports.items[0], report) &&
	       !config->summary && !config->record && !config->interactive &&
	       !config->filter.syscalls_text;
}

/* A profile or a watchpoint is about the whole program, and some reports need more than calls. */
static void add_implied(struct config *config)
{
	config->user_stacks |= reports_have(config, REPORT_STACKS);
	config->why_slow |= reports_have(config, REPORT_WAITS);
	if (!config->sample_hz && reports_have(config, REPORT_SAMPLES))
		config->sample_hz = SAMPLE_HZ_DEFAULT;
	if (reports_have(config, REPORT_TRAFFIC)) {
		descriptor_set_parse(&config->style.dumped_reads, "all", &(struct error){0});
		descriptor_set_parse(&config->style.dumped_writes, "all", &(struct error){0});
	}
	if (is_only_for(config, "profile"))
		config->filter.syscalls = (struct syscall_set){0};
	if (is_only_for(config, "leaks")) {
		syscall_set_parse(&config->filter.syscalls,
				  "%memory,execve,execveat,recvmsg,recvmmsg", &(struct error){0});
		descriptors_needed_calls(&config->filter.syscalls);
	}
	config->target.follow |= (config->sample_hz || config->watches.count ||
				  reports_have(config, REPORT_FOLLOWS)) &&
				 !config->target.all;
}

/* Options may follow the second file too. */
static bool read_diff(struct parser *parser, int argc, char **argv, struct error *error)
{
	static const char *const obeyed[] = {
		"diff",	  "output", "output-append-mode", "json",	 "top",
		"trace",  "where",  "trace-path",	  "failed-only", "successful-only",
		"status", "signal"};
	struct config *config = parser->config;
	int second = optind;

	config->compared[1] = argv[second];
	if (second < argc && !read_options(parser, argc - second, argv + second, error))
		return false;
	if (second == argc || second + optind < argc)
		return fail(error, "--diff takes two recordings");
	for (size_t i = 0; i < parser->use_count; i++) {
		const struct option_use *use = &parser->uses[i];
		bool is_obeyed = use->letter == 'e' || use->letter == 'f';

		for (size_t j = 0; use->name && j < COUNT_OF(obeyed); j++)
			is_obeyed |= !strcmp(use->name, obeyed[j]);
		if (!is_obeyed)
			return use->name
				       ? fail(error, "--%s has no meaning for --diff", use->name)
				       : fail(error, "-%c has no meaning for --diff", use->letter);
	}
	paths_add_real(&config->filter);
	return conditions_check(config, error);
}

static bool read_all(struct parser *parser, int argc, char **argv, struct error *error)
{
	struct config *config = parser->config;

	if (!read_options(parser, argc, argv, error))
		return false;
	if (config->mode == MODE_DIFF)
		return read_diff(parser, argc, argv, error);
	add_up_letters(parser);
	if (config->mode == MODE_LIST && optind < argc)
		config->glob = argv[optind++];
	if (optind < argc)
		config->target.command = argv + optind;
	if (config->mode != MODE_TRACE && config->mode != MODE_REPLAY)
		return true;
	if (config->mode == MODE_TRACE)
		add_implied(config);
	config->filter.paths_are_inside = config->target.containers.count;
	paths_add_real(&config->filter);
	/* A recording with stacks can be asked for the locks later. */
	config->style.mutexes =
		reports_have(config, REPORT_LOCKS) || (config->record && config->user_stacks);
	config->style.whole_lists =
		path_filter_is_on(&config->filter) || reports_have(config, REPORT_FUTEXES);
	return (!config->as_strace || strace_check(parser, error)) &&
	       (config->mode == MODE_TRACE ? check_target : check_replay)(config, error) &&
	       conditions_check(config, error) && check_output(config, error) &&
	       history_check(config, error);
}

bool options_parse(struct config *config, int argc, char **argv, struct error *error)
{
	struct parser parser = {.config = config};

	set_defaults(config, argv[0]);
	bool ok = read_all(&parser, argc, argv, error);

	free(parser.uses);
	return ok;
}

static void free_words(struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		free(words->items[i]);
	free(words->items);
}

void options_free(struct config *config)
{
	free(config->target.pids);
	free(config->filter.where);
	free(config->history.triggers);
	free(config->target.trees);
	free_words(&config->target.names);
	free_words(&config->target.cgroups);
	free_words(&config->target.containers);
	text_free(&config->warnings);
	descriptor_set_free(&config->filter.descriptors);
	descriptor_set_free(&config->style.dumped_reads);
	descriptor_set_free(&config->style.dumped_writes);
	free_words(&config->target.environment);
	free_words(&config->filter.paths);
	free_words(&config->replays);
	free_words(&config->reports);
	free_words(&config->counter_names);
	free_words(&config->probes);
	free_words(&config->probe_files);
	free_words(&config->library_calls);
	free_words(&config->events);
	free_words(&config->watches);
}

static void put_help(struct text *out, size_t line_start, const char *help)
{
	size_t width = out->len - line_start;

	if (width + 2 > HELP_COLUMN) {
		text_char(out, '\n');
		width = 0;
	}
	text_repeat(out, ' ', HELP_COLUMN - width);
	text_printf(out, "%s\n", help);
}

static void put_row(struct text *out, const struct option_row *row)
{
	size_t start = out->len;

	if (row->letter)
		text_printf(out, "  -%c%s", row->letter, row->name ? ", " : "");
	if (row->name)
		text_printf(out, "%s--%s", row->letter ? "" : "      ", row->name);
	if (row->takes)
		text_printf(out, row->takes == VALUE_ALWAYS ? " %s" : "[=%s]", row->value_name);
	put_help(out, start, row->help);
}

void options_help(struct text *out)
{
	text_put(out,
		 "Usage: systrail [OPTIONS] [--] COMMAND [ARG...]\n"
		 "       systrail [OPTIONS] -p PID[,PID...] | --all | --replay FILE\n"
		 "       systrail [OPTIONS] --tree PID | --name GLOB | --cgroup UNIT | "
		 "--container NAME\n"
		 "Shows syscalls and probed functions live, without stopping the program.\n"
		 "\nMost often:\n"
		 "  systrail -f -o trace make            a command and its children, to a file\n"
		 "  systrail -f -k -yy -p PID            what a running process waits for, and "
		 "where\n"
		 "  systrail -Z --why-failed ./app       what fails, and why\n"
		 "  systrail --report profile ./app      where the CPU time goes\n"
		 "  systrail --interactive -p PID        add probes and filters while it runs\n"
		 "  systrail --doctor                    what this machine allows\n");
	for (size_t i = 0; option_at(i); i++) {
		const struct option_row *row = option_at(i);

		if (!row->letter && !row->name)
			text_printf(out, "\n%s:\n", row->help);
		else if (row->help)
			put_row(out, row);
	}
	text_put(out, "\nKinds of --report:\n");
	for (size_t i = 0; report_kind_at(i); i++) {
		size_t start = out->len;

		text_printf(out, "  %s", report_kind_at(i)->name);
		put_help(out, start, report_kind_at(i)->help);
	}
	text_put(out, "\nA probe is [ALIAS=][BINARY:]POINT[%entry|%return] [[NAME=]ARG[:TYPE]...] "
		      "[if FILTER].\nSee systrail(1) for examples.\n");
}
