#include "cli/option_values.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/units.h"
#include "model/counter_names.h"
#include "source/perf/sampler.h"
#include "syscalls/set.h"

#define KIB ((uint64_t)1024)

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
	const char *at = list + nots;

	*flags = 0;
	do {
		unsigned flag;

		at += strspn(at, ",");
		if (!choose(choices, at, strcspn(at, ","), &flag, error))
			return false;
		*flags |= flag;
		at += strcspn(at, ",");
	} while (at[strspn(at, ",")]);
	*flags ^= nots % 2 ? all : 0;
	return true;
}

static bool keep(struct words *words, const char *value)
{
	ARRAY_PUSH(words->items, words->count, xstrdup(value));
	return true;
}

static bool read_pid_list(pid_t **pids, size_t *count, const char *value, struct error *error)
{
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
		for (size_t i = 0; i < *count; i++)
			known |= (*pids)[i] == (pid_t)pid;
		if (ok && !known)
			ARRAY_PUSH(*pids, *count, (pid_t)pid);
	}
	free(list);
	return ok &&
	       (words || fail(error, "the list of process ids is empty; is the program running?"));
}

bool read_pids(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;

	return read_pid_list(&target->pids, &target->pid_count, value, error);
}

bool read_tree(struct parser *parser, const char *value, struct error *error)
{
	struct target_config *target = &parser->config->target;

	target->follow = true;
	return read_pids(parser, value, error) &&
	       read_pid_list(&target->trees, &target->tree_count, value, error);
}

bool read_name(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.follow = true;
	return *value ? keep(&parser->config->target.names, value)
		      : fail(error, "the name is empty");
}

bool read_cgroup(struct parser *parser, const char *value, struct error *error)
{
	parser->config->target.follow = true;
	return *value ? keep(&parser->config->target.cgroups, value)
		      : fail(error, "the path is empty");
}

bool read_duration(struct parser *parser, const char *value, struct error *error)
{
	uint64_t *ns = &parser->config->target.duration_ns;

	return parse_duration(value, ns, error) && (*ns || fail(error, "it must be more than 0"));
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

	*level = MAX(parser_count(parser, 'D'), 1);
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

/* The glob with the real path of the folder that it starts in, or NULL. */
static char *real_glob(const char *glob)
{
	size_t plain = strcspn(glob, PATH_GLOB_MARKS);
	const char *slash = memrchr(glob, '/', plain);
	const char *rest = slash ? slash + 1 : glob;

	if (!glob[plain])
		return NULL;
	char *folder = xasprintf("%.*s.", (int)(rest - glob), glob);
	char *real = realpath(folder, NULL);
	struct text whole = {0};

	for (const char *at = real && real[1] ? real : ""; *at; at++)
		text_printf(&whole, "%s%c", strchr(PATH_GLOB_MARKS "\\", *at) ? "\\" : "", *at);
	if (real)
		text_printf(&whole, "/%s", rest);
	free(real);
	free(folder);
	return whole.len ? text_string(&whole) : NULL;
}

/* Calls name a file as they were told it; descriptors found in /proc have its real path. */
bool read_path(struct parser *parser, const char *value, struct error *error)
{
	struct words *paths = &parser->config->filter.paths;

	if (!*value)
		return fail(error, "the path is empty");
	char *real = realpath(value, NULL);

	if (!real && !parser->config->filter.literal_paths)
		real = real_glob(value);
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

	return parser_current(parser)->letter ||
	       choose_many(choices, value ? value : "attach,personality", QUIET_ALL,
			   &parser->config->filter.quiet, error);
}

bool read_descriptors(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"none", 0},
		{"path", DETAIL_PATH},
		{"socket", DETAIL_SOCKET},
		{"dev", DETAIL_DEVICE},
		{"pidfd", DETAIL_PIDFD},
		{"all", DETAIL_ALL},
		{0},
	};

	if (!value)
		value = parser_current(parser)->letter && parser_count(parser, 'y') > 1 ? "all"
											: "path";
	return choose_many(choices, value, DETAIL_ALL, &parser->config->style.descriptors, error);
}

bool read_trace_fds(struct parser *parser, const char *value, struct error *error)
{
	parser->config->filter.by_descriptor = true;
	return descriptor_set_parse(&parser->config->filter.descriptors, value, error);
}

bool read_dumped_reads(struct parser *parser, const char *value, struct error *error)
{
	return descriptor_set_parse(&parser->config->style.dumped_reads, value, error);
}

bool read_dumped_writes(struct parser *parser, const char *value, struct error *error)
{
	return descriptor_set_parse(&parser->config->style.dumped_writes, value, error);
}

bool read_syscall_limit(struct parser *parser, const char *value, struct error *error)
{
	return parse_number(value, 1, INT64_MAX, &parser->config->filter.syscall_limit, error);
}

bool read_frame_limit(struct parser *parser, const char *value, struct error *error)
{
	uint64_t limit = 0;
	bool ok = parse_number(value, 1, INT_MAX, &limit, error);

	parser->config->frame_limit = (uint32_t)limit;
	return ok;
}

/* A frame always has its source line, where that is known. */
bool read_stack_kind(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"symbol", 0}, {"source", 0}, {0}};
	unsigned ignored;

	parser->config->user_stacks = true;
	return !value || choose_one(choices, value, &ignored, error);
}

/* Unlike our own durations, this may have an exponent, and is in microseconds unless it says. */
bool read_overhead(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice units[] = {
		{"s", NS_PER_SEC}, {"ms", NS_PER_MS}, {"us", NS_PER_US}, {"ns", 1}, {0}};
	unsigned unit = NS_PER_US;
	char *end;
	double number = strtod(value, &end);

	if (end == value || !(number >= 0 && number <= INT_MAX))
		return fail(error, "'%s' is not a time, such as 2 or 0.5us", value);
	if (*end && !choose_one(units, end, &unit, error))
		return false;
	parser->config->overhead_ns = (uint64_t)(number * unit);
	return true;
}

bool read_decode_pids(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"none", 0}, {"comm", PID_COMM}, {"pidns", PID_TRANSLATION}, {"all", PID_ALL}, {0}};

	return choose_many(choices, value, PID_ALL, &parser->config->style.pids, error);
}

bool read_top(struct parser *parser, const char *value, struct error *error)
{
	uint64_t rows = 0;
	bool ok = parse_number(value, 1, INT_MAX, &rows, error);

	parser->config->top = (uint32_t)rows;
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
	bool ok = parse_number(value, 0, STRING_LIMIT_MAX, &limit, error);

	parser->config->style.string_limit = (uint32_t)limit;
	return ok;
}

bool read_hex(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"none", ESCAPE_OCTAL},
		{"non-ascii-chars", ESCAPE_HEX_CHARS},
		{"non-ascii", ESCAPE_HEX_MIXED},
		{"all", ESCAPE_HEX_ALL},
		{0},
	};
	bool once = parser_current(parser)->letter && parser_count(parser, 'x') == 1;
	unsigned mode = once ? ESCAPE_HEX_MIXED : ESCAPE_HEX_ALL;
	bool ok = !value || choose_one(choices, value, &mode, error);

	parser->config->style.escape = mode;
	return ok;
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

bool read_capture(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"auto", CAPTURE_BY_BEST},
						{"bpf", CAPTURE_BY_BPF},
						{"tracefs", CAPTURE_BY_TRACEFS},
						{"none", CAPTURE_NOTHING},
						{0}};
	unsigned choice = 0;
	bool ok = choose_one(choices, value, &choice, error);

	parser->config->capture = choice;
	return ok;
}

static const char *after_label(const char *word, const char *label)
{
	return strncmp(word, label, strlen(label)) ? word : word + strlen(label);
}

static const struct choice precisions[] = {{"s", 0}, {"ms", 3}, {"us", 6}, {"ns", 9}, {0}};

/* One word of [format:]FORMAT,[precision:]PRECISION. */
static bool read_clock_word(struct text_config *text, const char *word, struct error *error)
{
	static const struct choice formats[] = {{"none", CLOCK_STYLE_NONE},
						{"time", CLOCK_STYLE_TIME},
						{"unix", CLOCK_STYLE_UNIX},
						{0}};
	const char *format = after_label(word, "format:");
	const char *precision = after_label(word, "precision:");
	unsigned clock;

	if (choose_one(formats, format, &clock, error)) {
		text->clock = clock;
		return true;
	}
	if (format != word)
		return false;
	return choose_one(precisions, precision, &text->clock_decimals, error) ||
	       (precision == word && fail(error, "%s, none, time, unix", error->text));
}

/* What the value leaves out stays as an earlier option set it. */
bool read_timestamps(struct parser *parser, const char *value, struct error *error)
{
	struct text_config *text = &parser->config->text;
	char *list = xstrdup(value ? value : "time");
	bool ok = true;
	char *rest;

	if (text->clock == CLOCK_STYLE_NONE)
		text->clock = CLOCK_STYLE_TIME;
	for (char *word = strtok_r(list, ",", &rest); ok && word; word = strtok_r(NULL, ",", &rest))
		ok = read_clock_word(text, word, error);
	free(list);
	return ok;
}

bool read_clock(struct parser *parser, const char *value, struct error *error)
{
	static const char *const levels[] = {"time,s", "time,us", "unix,us"};
	size_t level = parser_count(parser, 't') - 1;

	(void)value;
	return read_timestamps(
		parser, levels[level < COUNT_OF(levels) ? level : COUNT_OF(levels) - 1], error);
}

static bool read_precision(const char *value, unsigned *decimals, struct error *error)
{
	return choose_one(precisions, value ? after_label(value, "precision:") : "us", decimals,
			  error);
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

bool read_library_calls(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	return keep(&parser->config->library_calls, value ? value : "*");
}

bool read_sample(struct parser *parser, const char *value, struct error *error)
{
	uint64_t hz = SAMPLE_HZ_DEFAULT;
	bool ok = !value || parse_number(value, 1, SAMPLE_HZ_MAX, &hz, error);

	parser->config->sample_hz = (uint32_t)hz;
	return ok;
}

bool read_watch(struct parser *parser, const char *value, struct error *error)
{
	(void)error;
	parser->config->target.fixed_addresses = true;
	return keep(&parser->config->watches, value);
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

static bool keep_counter(struct words *names, const char *name, struct error *error)
{
	struct counter_spec spec;

	if (!counter_parse(name, &spec, error))
		return false;
	for (size_t i = 0; i < names->count; i++)
		if (counter_names_agree(names->items[i], name))
			return true;
	return keep(names, name);
}

bool read_counters(struct parser *parser, const char *value, struct error *error)
{
	bool ok = true;

	parser->config->counters = true;
	while (ok && value) {
		size_t length = counter_name_length(value);
		char *name = xmemdup(value, length);

		ok = keep_counter(&parser->config->counter_names, name, error);
		free(name);
		value = value[length] ? value + length + 1 : NULL;
	}
	return ok;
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
