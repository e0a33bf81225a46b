#include "cli/strace_rules.h"

#include <getopt.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "output/statistics.h"
#include "syscalls/set.h"

#define fail_usage(error, ...) \
	(error_set((error), __VA_ARGS__), (error)->code = STRACE_SEE_HELP, false)

#define SUMMARIES "(-c/--summary-only or -C/--summary)"
#define DAEMONIZE_MAX 3

static size_t names_starting_with(const char *start, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; option_at(i); i++)
		count += option_at(i)->name && !strncmp(option_at(i)->name, start, size);
	return count;
}

bool strace_reject(int code, const struct option_row *row, const char *word, struct error *error)
{
	if (row && code != ':')
		return fail_usage(error, "option '--%s' doesn't allow an argument", row->name);
	if (row && word[1] == '-')
		return fail_usage(error, "option '--%s' requires an argument", row->name);
	if (row)
		return fail_usage(error, "option requires an argument -- '%c'", row->letter);
	if (optopt)
		return fail_usage(error, "invalid option -- '%c'", optopt);
	if (names_starting_with(word + 2, strcspn(word + 2, "=")) > 1)
		return fail_usage(error, "option '%s' is ambiguous", word);
	return fail_usage(error, "unrecognized option '%s'", word);
}

/* What comes before the one word of a list that is wrong. */
static const char *list_complaint(const char *name)
{
	static const char *const complaints[][2] = {
		{"attach", "Invalid process id:"},    {"trace", "invalid system call"},
		{"abbrev", "invalid system call"},    {"verbose", "invalid system call"},
		{"raw", "invalid system call"},	      {"signal", "invalid signal"},
		{"status", "invalid status"},	      {"quiet", "invalid quiet"},
		{"decode-fds", "invalid decode-fds"}, {"decode-pids", "invalid decode-pids"},
		{"trace-fds", "invalid descriptor"},  {"read", "invalid descriptor"},
		{"write", "invalid descriptor"},
	};

	for (size_t i = 0; i < COUNT_OF(complaints); i++)
		if (!strcmp(complaints[i][0], name))
			return complaints[i][1];
	return NULL;
}

/* Tries each word of the list by itself. The run ends anyway, so the config may be spoilt. */
static void blame_word(const struct option_row *row, struct config *config, const char *list,
		       struct error *error)
{
	const char *parts = row->letter == 'p' ? ", \t\n" : ",";
	struct parser trial = {.config = config};
	char *copy = xstrdup(list);
	char *rest;
	char *word = strtok_r(copy + strspn(copy, "!"), parts, &rest);

	while (word && option_apply(row, &trial, 0, word, error))
		word = strtok_r(NULL, parts, &rest);
	error_set(error, "%s '%s'", list_complaint(row->name), word ? word : list);
	free(trial.uses);
	free(copy);
}

bool strace_reword(const struct parser *parser, struct error *error)
{
	const struct option_use *use = parser_current(parser);

	/* Only -e has no name, and strace takes an unknown qualifier for a call. */
	if (!use->name)
		return fail(error, "invalid system call '%s'", use->value);
	const struct option_row *row = option_named(use->name);

	if (row->refusal)
		return false;
	if (list_complaint(row->name)) {
		blame_word(row, parser->config, use->value, error);
		return false;
	}
	if (row->letter == 'b')
		return fail(error, "Syscall '%s' for -b isn't supported", use->value);
	if (use->letter)
		return fail_usage(error, "invalid -%c argument: '%s'", use->letter, use->value);
	return fail_usage(error, "invalid --%s argument: '%s'", use->name, use->value);
}

static bool given(const struct parser *parser, const char *name, bool by_name_only)
{
	for (size_t i = 0; i < parser->use_count; i++) {
		const struct option_use *use = &parser->uses[i];

		if (use->name && !strcmp(use->name, name) && !(by_name_only && use->letter))
			return true;
	}
	return false;
}

/* A letter that counts up cannot be mixed with the name that sets the same thing. */
static bool check_spellings(const struct parser *parser, struct error *error)
{
	static const struct {
		const char *letters;
		const char *name;
		const char *called;
	} pairs[] = {
		{"D", "daemonize", "--daemonize"},
		{"f", "follow-forks", "--follow-forks"},
		{"ff", "output-separately", "--output-separately"},
		{"q", "quiet", "-e quiet/--quiet"},
		{"t", "absolute-timestamps", "--absolute-timestamps"},
		{"t", "timestamps", "--absolute-timestamps"},
		{"x", "strings-in-hex", "--strings-in-hex"},
		{"y", "decode-fds", "--decode-fds"},
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (parser_count(parser, *pairs[i].letters) >= strlen(pairs[i].letters) &&
		    given(parser, pairs[i].name, true))
			return fail(error, "-%s and %s cannot be provided simultaneously",
				    pairs[i].letters, pairs[i].called);
	return true;
}

static bool check_target(const struct parser *parser, struct error *error)
{
	const struct target_config *target = &parser->config->target;

	if (!target->command && !target->pid_count && !target->all && !target->names.count &&
	    !target->cgroups.count && !target->containers.count)
		return fail_usage(error, "must have PROG [ARGS] or -p PID");
	if (!target->command && (target->daemonize || target->argv0))
		return fail_usage(error, "PROG [ARGS] must be specified with %s",
				  target->argv0 ? "--argv0" : "-D/--daemonize");
	if (parser_count(parser, 'D') > DAEMONIZE_MAX)
		return fail_usage(error, "Too many -D's (%u), maximum supported -D count is %d",
				  parser_count(parser, 'D'), DAEMONIZE_MAX);
	if (target->kill_on_exit && target->pid_count)
		return fail(error, "--kill-on-exit and -p/--attach are mutually exclusive options");
	return true;
}

static bool check_summary(const struct parser *parser, struct error *error)
{
	const struct config *config = parser->config;

	if (!summary_check(&(struct config){.summary_sort = config->summary_sort}, error))
		return fail_usage(error, "invalid sortby: '%s'", config->summary_sort);
	if (!summary_check(config, error))
		return fail_usage(error, "%s", error->text);
	if (given(parser, "summary-only", false) && given(parser, "summary", false))
		return fail_usage(error,
				  "-c/--summary-only and -C/--summary are mutually exclusive");
	if (!config->summary && given(parser, "summary-wall-clock", false))
		return fail_usage(error, "-w/--summary-wall-clock must be given with " SUMMARIES);
	if (!config->summary && config->summary_columns)
		return fail_usage(error, "-U/--summary-columns must be given with " SUMMARIES);
	return true;
}

static bool check_files(const struct config *config, struct error *error)
{
	bool piped = config->output && (*config->output == '|' || *config->output == '!');

	return !config->text.separate_files || !(piped || config->summary) ||
	       fail_usage(error, "%s and -ff/--output-separately are mutually exclusive",
			  config->summary ? SUMMARIES : "piping the output");
}

static void warn_if(struct config *config, bool condition, const char *warning)
{
	if (condition)
		text_printf(&config->warnings, "%s\n", warning);
}

static void warn_of_unseen_lines(struct config *config)
{
	const struct {
		bool given;
		const char *option;
	} options[] = {
		{config->style.instruction_pointers, "-i/--instruction-pointer"},
		{config->user_stacks, "-k/--stack-traces"},
		{config->text.numbers, "-n/--syscall-number"},
		{config->text.relative, "-r/--relative-timestamps"},
		{config->text.clock, "-t/--absolute-timestamps"},
		{config->text.durations, "-T/--syscall-times"},
		{config->style.descriptors, "-y/--decode-fds"},
	};

	for (size_t i = 0; config->summary == SUMMARY_ONLY && i < COUNT_OF(options); i++)
		if (options[i].given)
			text_printf(&config->warnings, "%s has no effect with -c/--summary-only\n",
				    options[i].option);
}

static void warn_of_resolved_paths(const struct parser *parser)
{
	struct config *config = parser->config;

	for (size_t i = 0; i < parser->use_count; i++) {
		const struct option_use *use = &parser->uses[i];
		bool is_path = use->name && !strcmp(use->name, "trace-path");
		char *real = is_path ? realpath(use->value, NULL) : NULL;

		if (real && strcmp(real, use->value) != 0 &&
		    !(config->filter.quiet & QUIET_PATH_RESOLUTION))
			text_printf(&config->warnings,
				    "Requested path \"%s\" resolved into \"%s\"\n", use->value,
				    real);
		free(real);
	}
}

static void warn(const struct parser *parser)
{
	struct config *config = parser->config;

	warn_if(config, parser_count(parser, 'F'),
		given(parser, "follow-forks", false)
			? "deprecated option -F ignored"
			: "option -F is deprecated, please use -f/--follow-forks instead");
	warn_if(config, config->summary_sort && !config->summary,
		"-S/--summary-sort-by has no effect without " SUMMARIES);
	warn_of_unseen_lines(config);
	warn_if(config, !config->output && given(parser, "output-separately", false),
		"--output-separately has no effect without -o/--output");
	warn_if(config, !config->output && config->append,
		"-A/--output-append-mode has no effect without -o/--output");
	warn_if(config, config->frame_limit && !config->user_stacks,
		"--stack-trace-frame-limit has no effect without -k/--stack-traces");
	warn_if(config,
		given(parser, "successful-only", false) && given(parser, "failed-only", false),
		"Only the last of -z/--successful-only/-Z/--failed-only options will take effect. "
		"See status qualifier for more complex filters.");
	warn_of_resolved_paths(parser);
}

static void set_defaults(const struct parser *parser)
{
	struct config *config = parser->config;
	struct target_config *target = &config->target;

	if (config->output && target->command && !given(parser, "quiet", false))
		config->filter.quiet |= QUIET_ATTACH | QUIET_PERSONALITY;
	if (target->daemonize && !target->interruptible)
		target->interruptible = INTERRUPT_NEVER_TSTP;
	if (!target->command)
		target->user = NULL;
	if (!config->user_stacks && config->mode == MODE_TRACE)
		config->frame_limit = 0;
}

bool strace_check(const struct parser *parser, struct error *error)
{
	if ((parser->config->mode == MODE_TRACE && !check_target(parser, error)) ||
	    !check_spellings(parser, error) || !check_summary(parser, error) ||
	    !check_files(parser->config, error))
		return false;
	if (syscall_set_names_uring(&parser->config->filter.syscalls))
		return fail(error,
			    "the operations of io_uring are shown only under the name systrail");
	warn(parser);
	set_defaults(parser);
	return true;
}
