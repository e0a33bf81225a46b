#include "symbols/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/demangle.h"

bool name_is_mangled(const char *symbol)
{
	return symbol[0] == '_' &&
	       (symbol[1] == 'Z' || (symbol[1] == 'R' && isupper((unsigned char)symbol[2])));
}

/* Go and Rust have dots inside their names, so only these count. */
static size_t stem_length(const char *symbol)
{
	static const char *const suffixes[] = {".isra.", ".constprop.", ".part.",     ".cold",
					       ".llvm.", ".lto_priv.",	".localalias"};

	for (const char *dot = symbol; (dot = strchr(dot, '.')); dot++) {
		for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
			size_t len = strlen(suffixes[i]);

			if (!strncmp(dot, suffixes[i], len) && !isalpha((unsigned char)dot[len]))
				return (size_t)(dot - symbol);
		}
	}
	return strlen(symbol);
}

bool name_is_clone(const char *symbol)
{
	return strstr(symbol, ".isra.") || strstr(symbol, ".constprop.") ||
	       strstr(symbol, ".part.");
}

bool name_is_fragment(const char *symbol)
{
	const char *suffix = symbol + stem_length(symbol);

	return strstr(suffix, ".cold") || strstr(suffix, ".part.") ||
	       !strncmp(symbol, "__pfx_", strlen("__pfx_")) ||
	       !strncmp(symbol, "__cfi_", strlen("__cfi_"));
}

static void cut(char *at, size_t len)
{
	memmove(at, at + len, strlen(at + len) + 1);
}

static char *demangle(const char *symbol, bool parameters)
{
	char *stem = xmemdup(symbol, stem_length(symbol));
	struct text text = {0};

	if (!name_is_mangled(stem) || !demangle_into(&text, stem, parameters)) {
		text_free(&text);
		return stem;
	}
	char *plain = text_string(&text);

	free(stem);
	for (char *tag, *end; (tag = strstr(plain, "[abi:")) && (end = strchr(tag, ']'));)
		cut(tag, (size_t)(end + 1 - tag));
	return plain;
}

char *name_shown(const char *symbol)
{
	char *plain = demangle(symbol, false);

	if (!name_is_fragment(symbol))
		return plain;
	char *whole = xasprintf("%s%s", plain, symbol + stem_length(symbol));

	free(plain);
	return whole;
}

char *name_with_parameters(const char *symbol)
{
	return demangle(symbol, true);
}

bool name_is_glob(const char *pattern)
{
	/* A C++ signature has stars and brackets of its own. */
	return strpbrk(pattern, "*?[") && !strchr(pattern, '(');
}

struct name_pattern name_pattern(const char *text)
{
	static const char made_up[] = "operator anonymous namespace closure std non-virtual thunk "
				      "covariant return transaction clone for lambda";
	struct name_pattern pattern = {.text = text, .is_glob = name_is_glob(text)};
	size_t end = strcspn(text, "(<[");
	size_t best = 0;

	/* Demangling is slow. The longest plain word spares most of it, but std has short forms. */
	for (size_t at = 0; at < end && !strstr(text, "std::"); at++) {
		size_t len = 0;

		while (isalnum((unsigned char)text[at + len]) || text[at + len] == '_')
			len++;
		if (len > best && len < sizeof(pattern.needle) &&
		    !memmem(made_up, sizeof(made_up), text + at, len)) {
			memcpy(pattern.needle, text + at, len);
			pattern.needle[best = len] = '\0';
		}
		at += len;
	}
	return pattern;
}

static void drop_template_arguments(char *name)
{
	char *stop = strstr(name, "operator");
	char *out = name;
	size_t depth = 0;

	for (const char *at = name; *at; at++) {
		bool counts = !stop || at < stop;

		if (*at == '<' && counts && (depth || at > name))
			depth++;
		else if (*at == '>' && depth)
			depth--;
		else if (!depth)
			*out++ = *at;
	}
	*out = '\0';
	/* Rust writes f::<T>. */
	if (out - name > 2 && !strcmp(out - 2, "::"))
		out[-2] = '\0';
}

static bool equal_but_for_spaces(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " ");
		b += strspn(b, " ");
		if (*a != *b || !*a)
			return *a == *b || (!*a && a[-1] == ')' && !strcmp(b, "const"));
	}
}

static bool text_matches(const struct name_pattern *pattern, const char *name)
{
	return (pattern->is_glob && fnmatch(pattern->text, name, 0) == 0) ||
	       equal_but_for_spaces(pattern->text, name);
}

static bool plain_matches(const struct name_pattern *pattern, const char *symbol, bool parameters)
{
	static const char anonymous[] = "(anonymous namespace)::";
	char *plain = demangle(symbol, parameters);
	bool matches = text_matches(pattern, plain);

	/* Rust's newer names put the type of a method in brackets: <shop::Till>::add. */
	char *close = *plain == '<' && !strstr(plain, " as ") ? strstr(plain, ">::") : NULL;

	if (close) {
		cut(close, 1);
		cut(plain, 1);
	}
	for (char *at; (at = strstr(plain, anonymous));)
		cut(at, strlen(anonymous));
	matches = matches || text_matches(pattern, plain);
	drop_template_arguments(plain);
	matches = matches || text_matches(pattern, plain);
	free(plain);
	return matches;
}

bool name_matches(const struct name_pattern *pattern, const char *symbol)
{
	if (!*pattern->text || !strstr(symbol, pattern->needle))
		return false;
	if (!strcmp(pattern->text, symbol))
		return true;
	if (name_is_fragment(symbol))
		return false;
	if (!name_is_mangled(symbol) && !strchr(symbol, '.'))
		return text_matches(pattern, symbol);
	return (name_is_mangled(pattern->text) && text_matches(pattern, symbol)) ||
	       plain_matches(pattern, symbol, false) ||
	       (strchr(pattern->text, '(') && plain_matches(pattern, symbol, true));
}

struct name_pattern name_pattern_for(const char *text, const struct symbols *symbols)
{
	struct name_pattern pattern = name_pattern(text);

	for (size_t i = 0; *pattern.needle && i < symbols->count; i++)
		if (name_matches(&pattern, symbols->items[i].name))
			return pattern;
	*pattern.needle = '\0';
	return pattern;
}
