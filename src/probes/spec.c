#include "probes/spec.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "symbols/names.h"

#define SPACE " \t\r\n\v\f"
#define DIGITS "0123456789"
#define FORCE "%force"
#define BLAME_REACH 120

bool spec_blame(struct error *error, const char *text, size_t at)
{
	size_t len = strlen(text);
	struct text line = {0};

	at = MIN(at, len);
	size_t from = at > BLAME_REACH ? at - BLAME_REACH : 0;

	text_put(&line, from ? "..." : "");
	escape_bytes(&line, text + from, at - from, ESCAPE_OCTAL);
	size_t column = line.len;

	escape_bytes(&line, text + at, MIN(len - at, BLAME_REACH), ESCAPE_OCTAL);
	text_put(&line, len - at > BLAME_REACH ? "..." : "");
	/* Quotes need no backslash here. */
	char *shown = text_string(&line);

	for (char *quote; (quote = strstr(shown, "\\\""));) {
		column -= (size_t)(quote - shown) < column;
		memmove(quote, quote + 1, strlen(quote));
	}
	error_set(error, "%.1200s\n  %s\n  %*s^", error->text, shown, (int)column, "");
	text_free(&line);
	return false;
}

/* The length of the quoted or bracketed run that starts text, or 1 if it is never closed. */
static size_t group_length(const char *text)
{
	char close = *text;
	size_t depth = 1;

	if (*text == '(' || *text == '<')
		close = *text == '(' ? ')' : '>';
	for (size_t i = 1; text[i]; i++) {
		if (text[i] == close && !--depth)
			return i + 1;
		if (close != *text && !strncmp(text + i, " if ", 4))
			break;
		depth += text[i] == *text;
	}
	return 1;
}

static bool ends_with(const char *text, size_t len, const char *word)
{
	return len >= strlen(word) && !strncmp(text + len - strlen(word), word, strlen(word));
}

static bool starts_with_word(const char *text, const char *word)
{
	return !strncmp(text, word, strlen(word)) && strchr(" %:+", text[strlen(word)]);
}

/* Whether the space at offset len belongs to a name, as the demangler writes it. */
static bool name_goes_on(const char *text, size_t len)
{
	static const char *const leading[] = {
		"operator",	 "operator<", "operator<<",  "non-virtual",	  "virtual",
		"virtual thunk", "thunk to",  "transaction", "transaction clone", "clone for"};
	static const char *const trailing[] = {"const", "volatile", "&", "&&"};
	const char *rest = text + len + 1;
	bool has_list = strchr(rest, '(') && !starts_with_word(rest, "if");

	for (size_t i = 0; has_list && i < COUNT_OF(leading); i++)
		if (ends_with(text, len, leading[i]))
			return true;
	for (size_t i = 0; memchr(text, ')', len) && i < COUNT_OF(trailing); i++)
		if (starts_with_word(rest, trailing[i]))
			return true;
	/* A kernel function's module. */
	return *rest == '[';
}

size_t spec_point_length(const char *text)
{
	size_t len = 0;

	while (text[len] && (!isspace((unsigned char)text[len]) || name_goes_on(text, len)))
		len += strchr("\"'(<", text[len]) ? group_length(text + len) : 1;
	return len;
}

const char *spec_separator(const char *text)
{
	for (const char *at = text; *at;) {
		if (at[0] == ':' && at[1] == ':')
			at += 2;
		else if (*at == ':')
			return at;
		else
			at += *at == '"' || *at == '\'' ? group_length(at) : 1;
	}
	return NULL;
}

/* A list writes the bytes of a name that are not ASCII in octal, and quotes with a backslash. */
static char *unescaped(char *name)
{
	char *out = name;

	for (const char *at = name; *at;) {
		if (*at == '\\' && strspn(at + 1, "01234567") >= 3 && at[1] >= '2') {
			*out++ = (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
			at += 4;
			continue;
		}
		at += *at == '\\' && (at[1] == '"' || at[1] == '\\');
		*out++ = *at++;
	}
	*out = '\0';
	return name;
}

static char *unquoted(const char *text, size_t len)
{
	if (len >= 2 && (*text == '"' || *text == '\'') && text[len - 1] == *text)
		return xmemdup(text + 1, len - 2);
	return xmemdup(text, len);
}

size_t spec_label_length(const char *text)
{
	size_t len = 0;

	while (isalpha((unsigned char)text[len]) || text[len] == '_' ||
	       (len && isdigit((unsigned char)text[len])))
		len++;
	return text[len] == '=' && text[len + 1] != '=' ? len : 0;
}

static bool read_number(const char *text, uint64_t *value)
{
	bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	char *end;

	errno = 0;
	*value = strtoull(text, &end, hex ? 16 : 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool mistake(const struct spec *spec, size_t at, const char *message, struct error *error)
{
	error_set(error, "%s", message);
	return spec_blame(error, spec->text, at);
}

bool spec_is_source_file(const char *name)
{
	static const char *const endings[] = {".c",  ".h",  ".cc",  ".cpp", ".cxx",
					      ".C",  ".hh", ".hpp", ".hxx", ".rs",
					      ".go", ".S",  ".s",   ".inc", ".tcc"};
	const char *dot = strrchr(name, '.');

	for (size_t i = 0; dot && i < COUNT_OF(endings); i++)
		if (!strcmp(dot, endings[i]))
			return true;
	return false;
}

/* These cut what they understand off the end of word, which stands at spec->target_at. */
static bool parse_suffix(struct spec *spec, char *word, struct error *error)
{
	char *suffix = strrchr(word, '%');
	const char *modulo = strstr(word, "operator%");

	if (!suffix || strpbrk(suffix, ":\"'(") || (modulo && strchr(modulo, '%') == suffix))
		return true;
	if (strcmp(suffix, "%entry") != 0 && strcmp(suffix, "%return") != 0)
		return mistake(spec, spec->target_at + (size_t)(suffix - word),
			       "expected %entry, %return or %force", error);
	spec->suffix = suffix[1] == 'e' ? SUFFIX_ENTRY : SUFFIX_RETURN;
	*suffix = '\0';
	return true;
}

static bool parse_line(struct spec *spec, char *word, struct error *error)
{
	char *colon = strrchr(word, ':');

	if (!colon || !colon[1] || colon[1 + strspn(colon + 1, DIGITS)])
		return true;
	if (!read_number(colon + 1, &spec->number) || spec->number > INT32_MAX)
		return mistake(spec, spec->target_at + (size_t)(colon + 1 - word),
			       "this line number is too large", error);
	spec->kind = POINT_FUNCTION_LINE;
	*colon = '\0';
	return true;
}

static bool parse_offset(struct spec *spec, char *word, struct error *error)
{
	char *plus = strrchr(word, '+');

	if (isdigit((unsigned char)*word)) {
		spec->kind = POINT_ADDRESS;
		return (tolower((unsigned char)word[1]) == 'x' &&
			read_number(word, &spec->number)) ||
		       mistake(spec, spec->target_at, "expected an address, such as 0x1139", error);
	}
	if (!plus || strpbrk(plus, "\"'") ||
	    (strstr(word, "operator") && !isdigit((unsigned char)plus[1])))
		return true;
	if (!read_number(plus + 1, &spec->number))
		return mistake(spec, spec->target_at + (size_t)(plus + 1 - word),
			       "expected an offset in bytes, such as 16 or 0x10", error);
	spec->kind = POINT_OFFSET;
	*plus = '\0';
	return true;
}

/* Cuts the BINARY off the start of *word, if it has one. */
static bool parse_binary(struct spec *spec, char **word, struct error *error)
{
	const char *colon = spec_separator(*word);

	if (!colon)
		return true;
	size_t len = (size_t)(colon - *word);

	spec->binary = unquoted(*word, len);
	spec->binary_at = spec->target_at;
	spec->target_at += len + 1;
	*word += len + 1;
	return *spec->binary || mistake(spec, spec->binary_at,
					"expected a program or library before the colon", error);
}

static bool is_marker(const char *word)
{
	const char *colon = spec_separator(word);

	return colon && colon[1] == '%' && strcmp(colon + 1, "%entry") != 0 &&
	       strcmp(colon + 1, "%return") != 0;
}

static bool parse_marker(struct spec *spec, char *word, struct error *error)
{
	if (!parse_binary(spec, &word, error))
		return false;
	const char *suffix = strchr(++word, '%');

	spec->kind = POINT_MARKER;
	spec->target = xstrdup(word);
	if (suffix)
		return mistake(spec, spec->target_at + 1 + (size_t)(suffix - word),
			       "a marker is one point, with no entry or return", error);
	return *word || mistake(spec, spec->target_at + 1, "expected PROVIDER:NAME", error);
}

static bool parse_target(struct spec *spec, char *word, struct error *error)
{
	const char *colon;

	if (!parse_binary(spec, &word, error))
		return false;
	if (spec->kind == POINT_FUNCTION && ends_with(word, strlen(word), SPEC_CALLS)) {
		spec->kind = POINT_CALLS;
		word[strlen(word) - strlen(SPEC_CALLS)] = '\0';
	}
	if ((colon = spec_separator(word)) && !strstr(word, "[abi:"))
		return mistake(spec, spec->target_at + (size_t)(colon + 1 - word),
			       "expected a line number", error);
	if (spec->kind == POINT_FUNCTION && !parse_offset(spec, word, error))
		return false;
	char *module = spec->binary ? NULL : strstr(word, " [");

	if (module) {
		spec->binary = xmemdup(module + 2, strcspn(module + 2, "]"));
		spec->binary_at = spec->target_at;
		*module = '\0';
	}
	spec->target = unescaped(unquoted(word, strlen(word)));
	if (!*spec->target)
		return mistake(spec, spec->target_at, "expected a function", error);
	if (spec->kind == POINT_FUNCTION_LINE && spec_is_source_file(spec->target))
		spec->kind = POINT_FILE_LINE;
	if (spec->kind == POINT_CALLS)
		return true;
	if (spec->kind != POINT_FUNCTION && name_is_glob(spec->target))
		return mistake(spec, spec->target_at, "a glob takes no line or offset", error);
	if (spec->suffix == SUFFIX_RETURN && spec->kind != POINT_FUNCTION &&
	    spec->kind != POINT_ADDRESS)
		return mistake(spec, spec->target_at,
			       "%return needs a whole function, not a line or an offset", error);
	return true;
}

static bool parse_point(struct spec *spec, const char **at, struct error *error)
{
	size_t label = spec_label_length(*at);

	if (label && strncmp(*at, "operator=", strlen("operator=")) != 0) {
		spec->alias = xmemdup(*at, label);
		*at += label + 1;
	}
	size_t len = spec_point_length(*at);
	char *word = xmemdup(*at, len);

	spec->target_at = (size_t)(*at - spec->text);
	*at += len;
	spec->insists = ends_with(word, len, FORCE) && !ends_with(word, len, ":" FORCE);
	if (spec->insists)
		word[len - strlen(FORCE)] = '\0';
	bool ok = is_marker(word)
			  ? parse_marker(spec, word, error)
			  : parse_suffix(spec, word, error) && parse_line(spec, word, error) &&
				    parse_target(spec, word, error);

	free(word);
	return ok;
}

struct spec_argument spec_argument_split(const char *word, size_t len, size_t at)
{
	char *copy = xmemdup(word, len);
	size_t label = spec_label_length(copy);
	size_t start = label ? label + 1 : 0;
	const char *colon = spec_separator(copy + start);
	size_t end = colon ? (size_t)(colon - copy) : len;
	bool at_return = ends_with(copy + start, end - start, SPEC_RETURN);
	struct spec_argument argument = {
		.at_return = at_return,
		.name = label ? xmemdup(copy, label) : NULL,
		.expression =
			xmemdup(copy + start, end - start - (at_return ? strlen(SPEC_RETURN) : 0)),
		.type = colon ? xstrdup(colon + 1) : NULL,
		.expression_at = at + start,
		.type_at = at + end + 1,
	};

	free(copy);
	return argument;
}

void spec_argument_free(struct spec_argument *argument)
{
	free(argument->name);
	free(argument->expression);
	free(argument->type);
}

static bool parse_argument(struct spec *spec, const char *word, size_t len, struct error *error)
{
	size_t at = (size_t)(word - spec->text);

	if (spec->argument_count == SPEC_ARGUMENT_LIMIT) {
		error_set(error, "a probe takes at most %d arguments", SPEC_ARGUMENT_LIMIT);
		return spec_blame(error, spec->text, at);
	}
	struct spec_argument argument = spec_argument_split(word, len, at);

	ARRAY_PUSH(spec->arguments, spec->argument_count, argument);
	if (!*argument.expression)
		return mistake(spec, argument.expression_at,
			       "expected a variable, or a fetch such as $arg1", error);
	if (argument.type && !*argument.type)
		return mistake(spec, argument.type_at, "expected a type, such as u64 or string",
			       error);
	for (size_t i = 0; argument.name && i + 1 < spec->argument_count; i++)
		if (spec->arguments[i].name && !strcmp(spec->arguments[i].name, argument.name))
			return mistake(spec, at, "another argument already has this name", error);
	return true;
}

static bool parse_rest(struct spec *spec, const char *at, struct error *error)
{
	while (*(at += strspn(at, SPACE))) {
		size_t len = strcspn(at, SPACE);
		size_t offset;

		if (!strncmp(at, "if", 2) && (len == 2 || at[2] == '(')) {
			spec->filter_at = (size_t)(at + 2 - spec->text);
			return probe_filter_parse(&spec->filter, at + 2, &offset, error) ||
			       spec_blame(error, spec->text, spec->filter_at + offset);
		}
		if (!parse_argument(spec, at, len, error))
			return false;
		at += len;
	}
	return true;
}

/* A spec is saved as one line of a probe file, and echoed to the terminal. */
static bool check_characters(struct spec *spec, struct error *error)
{
	for (char *c = spec->text; *c; c++) {
		if (isspace((unsigned char)*c))
			*c = ' ';
		else if (iscntrl((unsigned char)*c))
			return mistake(spec, (size_t)(c - spec->text),
				       "a spec cannot hold control characters", error);
	}
	return true;
}

bool spec_parse(struct spec *spec, const char *text, struct error *error)
{
	text += strspn(text, SPACE);
	size_t len = strlen(text);

	while (len && isspace((unsigned char)text[len - 1]))
		len--;
	*spec = (struct spec){.text = xmemdup(text, len)};

	const char *at = spec->text;

	if (check_characters(spec, error) && parse_point(spec, &at, error) &&
	    parse_rest(spec, at, error))
		return true;
	spec_free(spec);
	return false;
}

void spec_put_name(struct text *out, const char *name)
{
	struct text plain = {0};
	struct spec spec;

	text_put(&plain, "b:");
	escape_name(&plain, name);
	bool parses = spec_parse(&spec, text_string(&plain), &(struct error){0});
	bool is_same = parses && spec.kind == POINT_FUNCTION && !strcmp(spec.target, name);
	const char *quote = strchr(name, '\'') ? "\"" : "'";

	text_printf(out, "%s%s%s", is_same ? "" : quote, plain.data + strlen("b:"),
		    is_same ? "" : quote);
	if (parses)
		spec_free(&spec);
	text_free(&plain);
}

void spec_free(struct spec *spec)
{
	for (size_t i = 0; i < spec->argument_count; i++)
		spec_argument_free(&spec->arguments[i]);
	probe_filter_free(&spec->filter);
	free(spec->arguments);
	free(spec->text);
	free(spec->alias);
	free(spec->binary);
	free(spec->target);
	*spec = (struct spec){0};
}
