/* The options that set how lines and reports look. */
#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "cli/choices.h"
#include "cli/option_values.h"
#include "syscalls/set.h"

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

bool read_descriptors(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {
		{"none", 0},
		{"path", DETAIL_PATH},
		{"socket", DETAIL_SOCKET},
		{"dev", DETAIL_DEVICE},
		{"pidfd", DETAIL_PIDFD},
		{"eventfd", DETAIL_EVENTFD},
		{"signalfd", DETAIL_SIGNALFD},
		{"all", DETAIL_ALL},
		{0},
	};

	if (!value)
		value = parser_current(parser)->letter && parser_count(parser, 'y') > 1 ? "all"
											: "path";
	return choose_many(choices, value, DETAIL_ALL, &parser->config->style.descriptors, error);
}

bool read_namespace(struct parser *parser, const char *value, struct error *error)
{
	static const struct choice choices[] = {{"new", true}, {0}};
	unsigned chosen;

	if (!choose_many(choices, value, true, &chosen, error))
		return false;
	parser->config->style.namespaces = chosen;
	return true;
}

bool read_dumped_reads(struct parser *parser, const char *value, struct error *error)
{
	return descriptor_set_parse(&parser->config->style.dumped_reads, value, error);
}

bool read_dumped_writes(struct parser *parser, const char *value, struct error *error)
{
	return descriptor_set_parse(&parser->config->style.dumped_writes, value, error);
}

bool read_frame_limit(struct parser *parser, const char *value, struct error *error)
{
	uint64_t limit = 0;
	bool ok = parse_number(value, 1, INT_MAX, &limit, error);

	parser->config->frame_limit = (uint32_t)limit;
	return ok;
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

bool read_report(struct parser *parser, const char *value, struct error *error)
{
	struct words *reports = &parser->config->reports;

	(void)error;
	for (size_t i = 0; i < reports->count; i++)
		if (!strcmp(reports->items[i], value))
			return true;
	return words_keep(reports, value);
}
