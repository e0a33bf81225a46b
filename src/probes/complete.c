#include "probes/complete.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "probes/locate.h"
#include "probes/tracepoint_names.h"
#include "probes/value_types.h"
#include "symbols/linkage.h"
#include "symbols/names.h"

struct completer {
	struct resolver *resolver;
	const struct probe_scope *scope;
	const char *typed;
	const char *word; /* the part of it that is being completed */
	struct completions *out;
};

/* Candidates come from the target's files, and go to the terminal as they are. */
static bool is_printable(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

void completions_offer(struct completions *out, const char *prefix, const char *candidate)
{
	if (!strncmp(candidate, prefix, strlen(prefix)) && is_printable(candidate))
		ARRAY_PUSH(out->items, out->count, xstrdup(candidate));
}

void completions_free(struct completions *out)
{
	for (size_t i = 0; i < out->count; i++)
		free(out->items[i]);
	free(out->items);
	*out = (struct completions){0};
}

static void start_at(struct completer *completer, const char *word)
{
	completer->word = word;
	completer->out->start = (size_t)(word - completer->typed);
}

static void offer(void *context, const char *name)
{
	const struct completer *completer = context;

	if (name)
		completions_offer(completer->out, completer->word, name);
}

static void offer_binary(void *context, const char *name)
{
	char *candidate = xasprintf("%s:", name);

	offer(context, candidate);
	free(candidate);
}

static void offer_paths(struct completer *completer)
{
	char *pattern = xasprintf("%s*", completer->word);
	glob_t paths = {0};

	glob(pattern, GLOB_MARK, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const char *path = paths.gl_pathv[i];

		if (path[strlen(path) - 1] == '/')
			offer(completer, path);
		else if (file_allows(path, X_OK) || strstr(path, ".so"))
			offer_binary(completer, path);
	}
	globfree(&paths);
	free(pattern);
}

static void offer_functions(struct completer *completer, const struct symbols *symbols,
			    const char *module)
{
	struct name_pattern pattern = name_pattern(completer->word);

	for (size_t i = 0; symbols && i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->items[i];

		if (!symbol->is_function || !strstr(symbol->name, pattern.needle) ||
		    name_is_fragment(symbol->name) || (module && !symbol_in_module(symbol, module)))
			continue;
		char *shown = name_shown(symbol->name);
		struct text written = {0};

		if (!strncmp(shown, completer->word, strlen(completer->word)))
			spec_put_name(&written, shown);
		/* What has been typed cannot be put in quotes any more. */
		if (written.len && !strchr("'\"", *written.data))
			offer(completer, text_string(&written));
		text_free(&written);
		free(shown);
	}
}

static void offer_markers(struct completer *completer, struct image *image)
{
	struct marker *markers;
	size_t count = image_markers(image, &markers);

	for (size_t i = 0; i < count; i++) {
		char *name = xasprintf("%%%s:%s", markers[i].provider, markers[i].name);

		offer(completer, name);
		free(name);
	}
	free(markers);
}

static void complete_in_binary(struct completer *completer, const char *word, const char *colon)
{
	char *binary = xmemdup(word, (size_t)(colon - word));
	bool is_module = resolver_is_module(binary, completer->scope);
	struct error ignored;
	struct image *image = is_module ? NULL
					: resolver_binary(completer->resolver, binary,
							  completer->scope, &ignored);

	if (image && colon[1] == '%')
		offer_markers(completer, image);
	else if (image)
		offer_functions(completer, image_symbols(image), NULL);
	else if (is_module)
		offer_functions(completer, resolver_kernel_symbols(completer->resolver, &ignored),
				binary);
	free(binary);
}

static void complete_point(struct completer *completer)
{
	const char *word = completer->typed + strspn(completer->typed, " ");
	const char *percent = strrchr(word, '%');
	struct error ignored;

	word += spec_label_length(word) ? spec_label_length(word) + 1 : 0;
	const char *colon = spec_separator(word);

	start_at(completer, percent ? percent : colon ? colon + 1 : word);
	if (percent && !(colon && percent == colon + 1)) {
		offer(completer, "%entry");
		offer(completer, "%return");
		offer(completer, "%force");
	} else if (colon) {
		complete_in_binary(completer, word, colon);
	} else if (strchr(word, '/') || *word == '.') {
		offer_paths(completer);
	} else {
		locate_list(completer->scope,
			    resolver_program(completer->resolver, completer->scope), offer_binary,
			    completer);
		if (*word)
			offer_functions(completer,
					resolver_kernel_symbols(completer->resolver, &ignored),
					NULL);
	}
}

static void offer_members(struct completer *completer, struct point_context *here,
			  const char *start, const char *end)
{
	char *expression = xmemdup(start, (size_t)(end - start));
	struct member *members = NULL;
	struct term operand;
	struct error ignored;
	size_t count = 0;
	size_t at;

	if (expression_evaluate(here, expression, &operand, &at, &ignored)) {
		struct type_info info = type_define(operand.variable.type);

		if (info.kind == TYPE_POINTER || info.kind == TYPE_ARRAY)
			info = type_define(info.target);
		count = info.kind == TYPE_STRUCT ? type_members(&info, &members) : 0;
	}
	for (size_t i = 0; i < count; i++)
		offer(completer, members[i].name);
	free(members);
	free(expression);
}

static void offer_variables(struct completer *completer, struct point_context *here)
{
	static const char *const words[] = {"$arg1",   "$arg2",	 "$arg3", "$arg4",
					    "$arg5",   "$arg6",	 "$comm", "$params",
					    "$retval", "$stack", "$vars"};
	const struct locals *locals = point_context_locals(here);

	for (size_t i = 0; *completer->word == '$' && i < COUNT_OF(words); i++)
		offer(completer, words[i]);
	for (size_t i = 0; locals && i < locals->count; i++)
		if (variable_is_present(&locals->items[i]))
			offer(completer, locals->items[i].name);
	if (*completer->word && here->point->source.copy)
		source_list_globals(here->point->image, &here->point->source, offer, completer);
}

static void complete_expression(struct completer *completer, struct point_context *here,
				const char *start)
{
	const char *name = start + strlen(start);

	while (name > start && name[-1] != '.' && name[-1] != '>')
		name--;
	start_at(completer, name);
	if (name == start)
		offer_variables(completer, here);
	else
		offer_members(completer, here, start,
			      name - 1 - (name[-1] == '>' && name - 1 > start));
}

static void complete_argument(struct completer *completer, size_t point_end)
{
	const char *typed = completer->typed;
	const char *word = typed + strlen(typed);
	char *text = xmemdup(typed, point_end);
	struct points points = {0};
	struct error ignored;
	struct spec spec;

	while (word > typed + point_end && !strchr(" =*(!&|", word[-1]))
		word--;
	if (spec_separator(word)) {
		start_at(completer, spec_separator(word) + 1);
		for (size_t i = 0; value_type_names[i]; i++)
			offer(completer, value_type_names[i]);
	} else if (spec_parse(&spec, text, &ignored)) {
		if (points_open(&points, completer->resolver, &spec, completer->scope, &ignored) &&
		    points_find(&points, &ignored)) {
			struct point_context here = point_context_make(&points, points.items);

			complete_expression(completer, &here, word);
			point_context_free(&here);
		}
		points_free(&points);
		spec_free(&spec);
	}
	free(text);
}

void complete_spec(struct resolver *resolver, const char *typed, const struct probe_scope *scope,
		   struct completions *out)
{
	struct completer completer = {resolver, scope, typed, typed, out};
	size_t end = strspn(typed, " ");

	end += spec_point_length(typed + end);
	if (typed[end])
		complete_argument(&completer, end);
	else
		complete_point(&completer);
}

void complete_event(const char *tracefs, const char *typed, struct completions *out)
{
	struct tracepoint_names names = {0};
	struct error ignored;

	out->start = strspn(typed, " ");
	typed += out->start;
	tracepoint_names_find(&names, tracefs, "*", &ignored);
	for (size_t i = 0; i < names.count; i++) {
		size_t len = strchr(typed, ':') ? strlen(names.items[i])
						: strcspn(names.items[i], ":") + 1;
		char *candidate = xmemdup(names.items[i], len);

		if (!out->count || strcmp(out->items[out->count - 1], candidate) != 0)
			completions_offer(out, typed, candidate);
		free(candidate);
	}
	tracepoint_names_free(&names);
}
