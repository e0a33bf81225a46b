#include "cli/option_values.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/nearest.h"
#include "base/units.h"
#include "syscalls/set.h"

#define KIB ((uint64_t)1024)
#define PRECISIONS \
	{"s", 0}, {"ms", 3}, {"us", 6}, \
	{ \
		"ns", 9 \
	}

struct choice {
	const char *word;
	unsigned value;
};

/* The choices end with a NULL word. */
static bool choose(const struct choice *choices, const char *word, size_t len, unsigned *value,
		   struct error *error)
{
	struct text all = {0};

	for (const struct choice *choice = choices; choice->word; choice++) {
		if (strlen(choice->word) == len && !strncasecmp(choice->word, word, len)) {
			*value = choice->value;
			return true;
		}
	}
	for (const struct choice *choice = choices; choice->word; choice++)
		text_printf(&all, "%s%s", all.len ? ", " : "", choice->word);
	error_set(error, "'%.*s' is not one of %s", (int)len, word, text_string(&all));
	text_free(&all);
	return false;
}

static bool choose_one(const struct choice *choices, const char *word, unsigned *value,
		       struct error *error)
{
	return choose(choices, word, strlen(word), value, error);
}

/* A list of flags; a leading "!" gives all but those. */
static bool choose_many(const struct choice *choices, const char *list, unsigned all,
			unsigned *flags, struct error *error)
{
	size_t nots = strspn(list, "!");

	*flags = 0;
	for (const char *at = list + nots;; at++) {
		size_t len = strcspn(at, ",");
		unsigned flag;

		if (!choose(choices, at, len, &flag, error))
			return false;
		*flags |= flag;
		at += len;
		if (!*at)
			break;
	}
	*flags ^= nots % 2 ? all : 0;
	return true;
}

static bool keep(struct words *words, const char *value)
{
	ARRAY_PUSH(words->items, words->count, xstrdup(value));
	return true;
}

bool read_pids(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;
	char *list = xstrdup(value);
	size_t words = 0;
	bool ok = true;
	char *rest;

	for (char *word = strtok_r(list, ", \t\r\n", &rest); word && ok;
	     word = strtok_r(NULL, ", \t\r\n", &rest), words++) {
		uint64_t pid = 0;
		bool known = false;

		ok = parse_number(word, 1, INT_MAX, &pid, error);
		if (!ok && word[strspn(word, "-0123456789")])
			error_set(error,
				  "'%s' is not a process id; for a name, try -p \"$(pidof %s)\"",
				  word, word);
		for (size_t i = 0; i < target->pid_count; i++)
			known |= target->pids[i] == (pid_t)pid;
		if (ok && !known)
			ARRAY_PUSH(target->pids, target->pid_count, (pid_t)pid);
	}
	free(list);
	return ok &&
	       (words || fail(error, "the list of process ids is empty; is the program running?"));
}

bool read_environment(struct parser *parser, const char *value, struct error *error)
{
	if (!*value || *value == '=')
		return fail(error,
			    "the variable has no name; write NAME=VALUE, or NAME to remove it");
	return keep(&parser->config->target.environment, value);
}

bool read_daemonize(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"grandchild", 1}, {"pgroup", 2}, {"pgrp", 2}, {"session", 3}, {0}};
	unsigned *level = &parser->config->target.daemonize;

	++*level;
	return !value || choose_one(choices, value, level, error);
}

bool read_detach_on(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.detach_on_exec = true;
	return !strcmp(value, "execve") || fail(error, "only execve is supported");
}

bool read_interruptible(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"1", 1},	{"anywhere", 1},   {"2", 2},
						{"waiting", 2}, {"3", 3},	   {"never", 3},
						{"4", 4},	{"never_tstp", 4}, {0}};
	unsigned level = 0;
	bool ok = choose_one(choices, value, &level, error);

	parser->config->target.interruptible = level;
	return ok;
}

bool read_expression(struct parser *parser, const char *value, struct error *error)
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
		{"decode-fd", "decode-fds"},
		{"decode-pid", "decode-pids"},
	};
	size_t len = strspn(value, "abcdefghijklmnopqrstuvwxyz-");
	struct nearest nearest;

	if (value[len] != '=')
		return read_trace(parser, value, error);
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
	bool ok = row ? option_apply(row, parser, value + len + 1, error)
		      : fail(error, "there is no qualifier '%s'%s", typed, nearest_hint(&nearest));

	free(typed);
	return ok;
}

bool read_trace(struct parser *parser, const char *value, struct error *error)
{
	parser->config->filter.syscalls_text = value;
	return syscall_set_parse(&parser->config->filter.syscalls, value, error);
}

bool read_signals(struct parser *parser, const char *value, struct error *error)
{
	return signal_set_parse(&parser->config->filter.signals, value, error);
}

bool read_status(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"successful", STATUS_SUCCESSFUL},
						{"failed", STATUS_FAILED},
						{"unfinished", STATUS_UNFINISHED},
						{"unavailable", STATUS_UNAVAILABLE},
						{"detached", STATUS_DETACHED},
						{"all", STATUS_ALL},
						{"none", 0},
						{0}};

	return choose_many(choices, value, STATUS_ALL, &parser->config->filter.status, error);
}

/* Calls name a file as they were told it; descriptors found in /proc have its real path. */
bool read_path(struct parser *parser, const char *value, struct error *error)
{
	struct words *paths = &parser->config->filter.paths;

	if (!*value)
		return fail(error, "the path is empty");
	char *real = realpath(value, NULL);

	keep(paths, value);
	if (real && strcmp(real, value) != 0)
		keep(paths, real);
	free(real);
	return true;
}

bool read_slower_than(struct parser *parser, const char *value, struct error *error)
{
	return parse_duration(value, &parser->config->filter.slower_than_ns, error);
}

bool read_abbrev(struct parser *parser, const char *value, struct error *error)
{
	return syscall_set_parse(&parser->config->style.abbreviated, value ? value : "none", error);
}

bool read_verbose(struct parser *parser, const char *value, struct error *error)
{
	return syscall_set_parse(&parser->config->style.verbose, value, error);
}

bool read_raw(struct parser *parser, const char *value, struct error *error)
{
	return syscall_set_parse(&parser->config->style.raw, value, error);
}

bool read_quiet(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"attach", QUIET_ATTACH},
						{"exit", QUIET_EXIT},
						{"exits", QUIET_EXIT},
						{"path-resolution", QUIET_PATH_RESOLUTION},
						{"personality", QUIET_PERSONALITY},
						{"thread-execve", QUIET_THREAD_EXECVE},
						{"superseded", QUIET_THREAD_EXECVE},
						{"all", QUIET_ALL},
						{"none", 0},
						{0}};

	parser->quiets += !value;
	return !value ||
	       choose_many(choices, value, QUIET_ALL, &parser->config->filter.quiet, error);
}

bool read_descriptors(struct parser *parser, const char *value, struct error *error)
{
	enum {
		PATHS = 1,
		DETAILS = 2
	};
	static const struct choice choices[] = {{"none", 0},
						{"path", PATHS},
						{"socket", DETAILS},
						{"dev", DETAILS},
						{"pidfd", DETAILS},
						{"all", PATHS | DETAILS},
						{0}};
	unsigned flags = 0;

	parser->descriptors++;
	if (!value)
		return true;
	bool ok = choose_many(choices, value, PATHS | DETAILS, &flags, error);

	parser->descriptors = flags & DETAILS ? 2 : flags;
	return ok;
}

bool read_decode_pids(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"none", 0}, {"comm", 1}, {0}};
	unsigned comms = 0;
	bool ok = choose_many(choices, value, 1, &comms, error);

	parser->config->text.comms = comms;
	return ok;
}

bool read_column(struct parser *parser, const char *value, struct error *error)
{
	uint64_t column;
	bool ok = parse_number(value, 0, 4096, &column, error);

	parser->config->text.column = (unsigned)column;
	return ok;
}

bool read_string_limit(struct parser *parser, const char *value, struct error *error)
{
	uint64_t limit;
	bool ok = parse_number(value, 0, INT_MAX / 2, &limit, error);

	parser->config->style.string_limit = (uint32_t)limit;
	return ok;
}

bool read_hex(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"none", 0}, {"non-ascii", 1}, {"all", 2}, {0}};

	return choose_one(choices, value ? value : "all", &parser->hexes, error);
}

bool read_constants(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"abbrev", CONSTANTS_NAMED},
						{"raw", CONSTANTS_RAW},
						{"verbose", CONSTANTS_VERBOSE},
						{0}};
	unsigned style = 0;
	bool ok = choose_one(choices, value, &style, error);

	parser->config->style.constants = style;
	return ok;
}

bool read_color(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"auto", COLOR_AUTO}, {"always", COLOR_ALWAYS}, {"never", COLOR_NEVER}, {0}};
	unsigned mode = 0;
	bool ok = choose_one(choices, value ? value : "always", &mode, error);

	parser->config->text.color = mode;
	return ok;
}

static const char *after_label(const char *word, const char *label)
{
	return strncmp(word, label, strlen(label)) ? word : word + strlen(label);
}

/* [[format:]FORMAT][,[precision:]PRECISION] */
bool read_timestamps(struct parser *parser, const char *value, struct error *error)
{
	enum {
		FORMAT = 16
	};
	static const struct choice choices[] = {{"none", FORMAT + CLOCK_STYLE_NONE},
						{"time", FORMAT + CLOCK_STYLE_TIME},
						{"unix", FORMAT + CLOCK_STYLE_UNIX},
						PRECISIONS,
						{0}};
	struct text_config *text = &parser->config->text;

	text->clock = CLOCK_STYLE_TIME;
	for (const char *at = value; at; at = *at ? at + 1 : NULL) {
		unsigned choice;

		at = after_label(after_label(at, "format:"), "precision:");
		if (!choose(choices, at, strcspn(at, ","), &choice, error))
			return false;
		if (choice >= FORMAT)
			text->clock = choice - FORMAT;
		else
			text->clock_decimals = choice;
		at += strcspn(at, ",");
	}
	return true;
}

bool read_clock(struct parser *parser, const char *value, struct error *error)
{
	parser->clocks += !value;
	return !value || read_timestamps(parser, value, error);
}

static bool read_precision(const char *value, unsigned *decimals, struct error *error)
{
	static const struct choice choices[] = {PRECISIONS, {0}};

	return !value || choose_one(choices, after_label(value, "precision:"), decimals, error);
}

bool read_relative(struct parser *parser, const char *value, struct error *error)
{
	parser->config->text.relative = true;
	return read_precision(value, &parser->config->text.relative_decimals, error);
}

bool read_durations(struct parser *parser, const char *value, struct error *error)
{
	parser->config->text.durations = true;
	return read_precision(value, &parser->config->text.duration_decimals, error);
}

bool read_probe(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return keep(&parser->config->probes, value);
}

bool read_probe_file(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return keep(&parser->config->probe_files, value);
}

bool read_event(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return keep(&parser->config->events, value);
}

bool read_report(struct parser *parser, const char *value, struct error *error)
{
	struct words *reports = &parser->config->reports;

	(void)error;
	for (size_t i = 0; i < reports->count; i++)
		if (!strcmp(reports->items[i], value))
			return true;
	return keep(reports, value);
}

bool read_buffer_size(struct parser *parser, const char *value, struct error *error)
{
	uint64_t *size = &parser->config->buffer_size;
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	if (!parse_size(value, size, error))
		return false;
	if (*size < 4 * KIB)
		return fail(error, "a ring needs at least 4K");
	if (*size > memory / 2 / (uint64_t)cpus)
		return fail(error,
			    "%ld rings of %s would take more than half of this machine's memory",
			    cpus, value);
	return true;
}

bool read_spool_limit(struct parser *parser, const char *value, struct error *error)
{
	return parse_size(value, &parser->config->spool_limit, error);
}
