#include "probes/filter.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"

#define NESTING_LIMIT 32

static const char *const operators[] = {"==", "!=", "<=", ">=", "<", ">", "&", "~"};

struct filter_parser {
	const char *text;
	const char *at;
	struct probe_filter *filter;
	struct text shape;
	struct error *error;
};

static void skip_space(struct filter_parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
}

static bool take(struct filter_parser *parser, const char *token)
{
	skip_space(parser);
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

/* A subject may be a whole argument, such as file->f_flags or +8(%di):u32. */
static size_t subject_length(const char *text)
{
	size_t depth = 0;
	size_t len = 0;

	for (; text[len] && !isspace((unsigned char)text[len]); len++) {
		if (text[len] == '-' && text[len + 1] == '>')
			len++;
		else if (text[len] == '(')
			depth++;
		else if (strchr("=!<>&|~\"'", text[len]) || (text[len] == ')' && !depth--))
			break;
	}
	return len;
}

static bool parse_word(struct filter_parser *parser, struct comparison *comparison)
{
	const char *start = parser->at;
	char *end;

	comparison->word_at = (size_t)(start - parser->text);
	comparison->quoted = *start == '"' || *start == '\'';
	if (comparison->quoted) {
		const char *close = strchr(start + 1, *start);

		if (!close)
			return fail(parser->error, "this quote is never closed");
		comparison->word = xmemdup(start + 1, (size_t)(close - start - 1));
		parser->at = close + 1;
		return true;
	}
	size_t len = strcspn(start, " \t\r\n\v\f()&|=!<>\"'");

	if (!len)
		return fail(parser->error, "expected a number, a name or a quoted string");
	comparison->word = xmemdup(start, len);
	errno = 0;
	comparison->number = *start == '-' ? (uint64_t)strtoll(comparison->word, &end, 0)
					   : strtoull(comparison->word, &end, 0);
	comparison->is_number = !*end;
	if (comparison->is_number && errno)
		return fail(parser->error, "this number does not fit in 64 bits");
	parser->at += len;
	return true;
}

static bool parse_comparison(struct filter_parser *parser)
{
	struct probe_filter *filter = parser->filter;
	size_t len = subject_length(parser->at);

	if (!len)
		return fail(parser->error, "expected a comparison, such as count > 10");
	ARRAY_PUSH(filter->comparisons, filter->count,
		   (struct comparison){.subject = xmemdup(parser->at, len),
				       .subject_at = (size_t)(parser->at - parser->text)});
	struct comparison *comparison = &filter->comparisons[filter->count - 1];

	parser->at += len;
	skip_space(parser);
	text_char(&parser->shape, 'c');
	for (size_t i = 0; i < COUNT_OF(operators) && strncmp(parser->at, "&&", 2) != 0; i++) {
		if (take(parser, operators[i])) {
			comparison->relation = (enum relation)i;
			skip_space(parser);
			return parse_word(parser, comparison);
		}
	}
	return fail(parser->error, "expected one of == != < <= > >= & ~");
}

static bool parse_expression(struct filter_parser *parser)
{
	for (size_t depth = 0;;) {
		bool negate = false;

		while (take(parser, "!"))
			negate = !negate;
		if (negate)
			text_char(&parser->shape, '!');
		if (take(parser, "(")) {
			if (++depth > NESTING_LIMIT)
				return fail(parser->error, "parentheses nest at most %d deep",
					    NESTING_LIMIT);
			text_char(&parser->shape, '(');
			continue;
		}
		if (!parse_comparison(parser))
			return false;
		for (; depth && take(parser, ")"); depth--)
			text_char(&parser->shape, ')');
		if (take(parser, "&&") || take(parser, "||"))
			text_char(&parser->shape, parser->at[-1]);
		else if (depth)
			return fail(parser->error, "expected &&, || or )");
		else
			return !*parser->at || fail(parser->error, "expected && or ||");
	}
}

bool probe_filter_parse(struct probe_filter *filter, const char *text, size_t *at,
			struct error *error)
{
	struct filter_parser parser = {.text = text, .at = text, .filter = filter, .error = error};

	*filter = (struct probe_filter){0};
	bool ok = parse_expression(&parser);

	filter->shape = text_string(&parser.shape);
	*at = (size_t)(parser.at - text);
	if (!ok)
		probe_filter_free(filter);
	return ok;
}

void probe_filter_free(struct probe_filter *filter)
{
	for (size_t i = 0; i < filter->count; i++) {
		free(filter->comparisons[i].subject);
		free(filter->comparisons[i].word);
	}
	free(filter->comparisons);
	free(filter->shape);
	*filter = (struct probe_filter){0};
}

void probe_filter_write(const struct probe_filter *filter, char *const *comparisons,
			struct text *out)
{
	for (const char *step = filter->shape; *step; step++) {
		if (*step == 'c')
			text_printf(out, "(%s)", *comparisons++);
		else if (*step == '&' || *step == '|')
			text_printf(out, " %c%c ", *step, *step);
		else
			text_char(out, *step);
	}
}

bool probe_filter_holds(const struct probe_filter *filter,
			bool (*test)(void *context, size_t index), void *context)
{
	/* Each level of parentheses is an "or" of "and"s. */
	struct level {
		bool any, all, negate;
	} levels[NESTING_LIMIT + 1] = {{.all = true}}, *level = levels;
	size_t index = 0;

	for (const char *step = filter->shape; step && *step; step++) {
		if (*step == '(') {
			*++level = (struct level){.all = true};
		} else if (*step == '!') {
			level->negate = true;
		} else if (*step == '|') {
			*level = (struct level){.any = level->any || level->all, .all = true};
		} else if (*step != '&') {
			bool value =
				*step == 'c' ? test(context, index++) : level->any || level->all;

			level -= *step == ')' && level > levels;
			level->all = level->all && value != level->negate;
			level->negate = false;
		}
	}
	return level->any || level->all;
}

char *comparison_for_string(const struct comparison *comparison, const char *field,
			    struct error *error)
{
	char quote = strchr(comparison->word, '"') ? '\'' : '"';

	if (comparison->relation > COMPARE_UNEQUAL && comparison->relation != COMPARE_GLOB) {
		error_set(error, "%s is a string: compare it with ==, != or ~",
			  comparison->subject);
		return NULL;
	}
	return xasprintf("%s %s %c%s%c", field, operators[comparison->relation], quote,
			 comparison->word, quote);
}

char *comparison_for_number(const struct comparison *comparison, const char *field, bool is_signed,
			    struct error *error)
{
	const char *sign = operators[comparison->relation];

	if (comparison->relation == COMPARE_GLOB)
		error_set(error, "%s is a number, and ~ compares strings", comparison->subject);
	else if (!comparison->is_number)
		error_set(error, "%s is a number, and '%s' is not", comparison->subject,
			  comparison->word);
	else if (is_signed)
		return xasprintf("%s %s %" PRId64, field, sign, (int64_t)comparison->number);
	else
		return xasprintf("%s %s %" PRIu64, field, sign, comparison->number);
	return NULL;
}

bool comparison_test_number(const struct comparison *comparison, uint64_t value, bool is_signed)
{
	uint64_t other = comparison->number;
	bool less = is_signed ? (int64_t)value < (int64_t)other : value < other;

	switch (comparison->relation) {
	case COMPARE_EQUAL:
		return value == other;
	case COMPARE_UNEQUAL:
		return value != other;
	case COMPARE_AT_MOST:
		return less || value == other;
	case COMPARE_AT_LEAST:
		return !less;
	case COMPARE_LESS:
		return less;
	case COMPARE_GREATER:
		return !less && value != other;
	default:
		return value & other;
	}
}

bool comparison_test_string(const struct comparison *comparison, const char *value)
{
	if (comparison->relation == COMPARE_GLOB)
		return fnmatch(comparison->word, value, 0) == 0;
	return (strcmp(comparison->word, value) == 0) == (comparison->relation == COMPARE_EQUAL);
}

bool comparison_needs_rest(const struct comparison *comparison, const char *start)
{
	const char *word = comparison->word;
	bool is_glob = comparison->relation == COMPARE_GLOB;
	size_t plain = is_glob ? strcspn(word, "*?[\\") : strlen(word) + 1;

	return !strncmp(word, start, strnlen(start, plain)) &&
	       !(is_glob && *word && word[strlen(word) - 1] == '*' &&
		 comparison_test_string(comparison, start));
}

bool comparison_is_common(const struct comparison *comparison)
{
	static const char *const names[] = {"COMM", "CPU", "common_pid"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcmp(comparison->subject, names[i]))
			return true;
	return false;
}

char *comparison_for_common(const struct comparison *comparison, struct error *error)
{
	if (!strcmp(comparison->subject, "COMM"))
		return comparison_for_string(comparison, comparison->subject, error);
	return comparison_for_number(comparison, comparison->subject, true, error);
}
