#include "probes/browse.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/file.h"
#include "host/target_files.h"
#include "probes/points.h"
#include "probes/tracepoint_names.h"
#include "symbols/names.h"

static int compare_names(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Sorts the lines, appends each one once, and frees them. */
static void put_sorted(struct text *out, char **lines, size_t count)
{
	if (count)
		qsort(lines, count, sizeof(*lines), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!i || strcmp(lines[i], lines[i - 1]) != 0)
			text_printf(out, "%s\n", lines[i]);
	while (count)
		free(lines[--count]);
	free(lines);
}

static char *function_line(const struct symbol *symbol)
{
	char *name = name_with_parameters(symbol->name);
	struct text line = {0};

	spec_put_name(&line, name);
	if (symbol->module)
		text_printf(&line, " [%s]", symbol->module);
	free(name);
	return text_string(&line);
}

static bool show_markers(struct points *points, struct text *out, struct error *error)
{
	char **lines = NULL;
	size_t count = 0;

	if (!points_find(points, error))
		return false;
	for (size_t i = 0; i < points->count; i++) {
		struct text line = {0};
		struct locals locals;

		point_locals(points, &points->items[i], &locals, error);
		text_char(&line, '%');
		escape_name(&line, points->items[i].function);
		for (size_t j = 0; j < locals.count; j++)
			text_printf(&line, " %s", locals.items[j].name);
		free(locals.items);
		ARRAY_PUSH(lines, count, text_string(&line));
	}
	put_sorted(out, lines, count);
	return true;
}

static bool show_functions(struct points *points, struct text *out, struct error *error)
{
	struct name_pattern pattern = name_pattern_for(points->spec->target, points->symbols);
	char **lines = NULL;
	size_t count = 0;

	if (points->spec->kind == POINT_MARKER)
		return show_markers(points, out, error);
	for (size_t i = 0; i < points->symbols->count; i++) {
		const struct symbol *symbol = &points->symbols->items[i];

		if (symbol->is_function &&
		    (!points->module || symbol_in_module(symbol, points->module)) &&
		    name_matches(&pattern, symbol->name))
			ARRAY_PUSH(lines, count, function_line(symbol));
	}
	put_sorted(out, lines, count);
	return count || fail(error, "no function of %s matches '%s'%s",
			     points->program ? points->program->path : "the kernel", pattern.text,
			     pattern.is_glob ? "" : "; a * stands for any text");
}

typedef bool browser(struct points *points, struct text *out, struct error *error);

static bool browse(struct resolver *resolver, const char *text, const struct probe_scope *scope,
		   browser *show, struct text *out, struct error *error)
{
	struct points points;
	struct spec spec;

	if (!spec_parse(&spec, text, error))
		return false;
	bool ok = points_open(&points, resolver, &spec, scope, error);

	if (ok && points.program && points.program->refusal)
		ok = fail(error, "%s", points.program->refusal);
	ok = ok && show(&points, out, error);
	points_free(&points);
	spec_free(&spec);
	return ok;
}

bool browse_functions(struct resolver *resolver, const char *pattern,
		      const struct probe_scope *scope, struct text *out, struct error *error)
{
	const char *colon = pattern ? spec_separator(pattern) : NULL;
	const char *rest = "";

	if (!pattern || (colon && !colon[1]))
		rest = "*";
	else if (!colon && strchr(pattern, '/'))
		rest = ":*";
	char *text = xasprintf("%s%s", pattern ? pattern : "", rest);
	bool ok = browse(resolver, text, scope, show_functions, out, error);

	free(text);
	return ok;
}

bool browse_markers(struct resolver *resolver, const char *pattern, const struct probe_scope *scope,
		    struct text *out, struct error *error)
{
	if (!pattern)
		return fail(error,
			    "markers are in a program or a library; name one after 'markers'");
	size_t len = spec_separator(pattern) ? (size_t)(spec_separator(pattern) - pattern)
					     : strlen(pattern);
	const char *glob = pattern + len + strspn(pattern + len, ":%");
	char *text = xasprintf("%.*s:%%%s", (int)len, pattern, *glob ? glob : "*");
	bool ok = browse(resolver, text, scope, show_markers, out, error);

	free(text);
	return ok;
}

bool browse_events(const char *tracefs, const char *pattern, struct text *out, struct error *error)
{
	struct tracepoint_names names = {0};
	bool ok = tracepoint_names_find(&names, tracefs, pattern ? pattern : "*", error);

	for (size_t i = 0; i < names.count; i++)
		text_printf(out, "%s\n", names.items[i]);
	tracepoint_names_free(&names);
	return ok;
}

/* Tries where it was compiled, then ever shorter ends of that path from the working directory. */
static char *read_source(const struct source_point *point, struct text *source)
{
	const char *file = point->file ? point->file : "?";
	bool relative = *file != '/' && point->directory &&
			strncmp(file, point->directory, strlen(point->directory)) != 0;
	char *path =
		xasprintf("%s%s%s", relative ? point->directory : "", relative ? "/" : "", file);

	for (const char *at = path; at && !target_file_read(source, "", at);) {
		at = strchr(at, '/');
		at += at != NULL;
	}
	return path;
}

/* Tabs and UTF-8 stay as they are, but nothing that a terminal would act on. */
static void put_source_line(struct text *out, const char *line, size_t len)
{
	len -= len && line[len - 1] == '\r';
	for (size_t i = 0; i < len; i++) {
		unsigned char c = (unsigned char)line[i];
		bool is_c1 = c == 0xc2 && i + 1 < len && (unsigned char)line[i + 1] < 0xa0;

		if (is_c1 || (iscntrl(c) && c != '\t'))
			escape_bytes(out, &line[i], 1 + is_c1, ESCAPE_OCTAL);
		else
			text_char(out, line[i]);
		i += is_c1;
	}
}

/* Lines first to last, numbered from base where they can be probed. */
struct source_listing {
	const struct source_point *lines;
	size_t count;
	unsigned first, last, base;
};

static void put_listing(struct text *out, const struct source_listing *listing, const char *source)
{
	const struct source_point *next = listing->lines;
	const struct source_point *end = next + listing->count;
	unsigned last = MIN(listing->last, end[-1].line);

	for (unsigned number = 1; number <= last; number++) {
		size_t len = strcspn(source, "\n");

		while (next < end && next->line < number)
			next++;
		bool can_probe = next < end && next->line == number;

		if (number >= listing->first && (can_probe || *source)) {
			if (can_probe)
				text_printf(out, "%7u", number - listing->base);
			if (len)
				text_repeat(out, ' ', can_probe ? 2 : 9);
			put_source_line(out, source, len);
			text_char(out, '\n');
		}
		source += len + (source[len] != '\0');
		/* Optimised code often has none for the closing brace. */
		if (number == end[-1].line && number < listing->last && *source == '}')
			last++;
	}
}

static void put_source(struct text *out, const char *function, const struct source_listing *listing)
{
	struct text source = {0};
	char *path = read_source(listing->lines, &source);

	text_char(out, '<');
	if (function) {
		escape_name(out, function);
		text_char(out, '@');
	}
	escape_name(out, path);
	text_printf(out, ":%u>\n", listing->first - listing->base);
	if (!source.len)
		text_put(
			out,
			"(the source is not there; run this from the top of its tree to see it)\n");
	put_listing(out, listing, text_string(&source));
	text_free(&source);
	free(path);
}

static bool show_file_lines(struct points *points, struct text *out, struct error *error)
{
	const struct spec *spec = points->spec;
	struct source_range range = {
		.file = spec->target, .first = MAX((unsigned)spec->number, 1), .last = UINT_MAX};
	struct image *image = points_debug_image(points, error);
	struct source_point *lines;

	if (!image)
		return false;
	size_t count = source_find_lines(image, &range, &lines);

	if (count)
		put_source(out, NULL,
			   &(struct source_listing){lines, count, range.first, UINT_MAX, 0});
	free(lines);
	return count || fail(error, "no code of %s comes from line %u or later of a file named %s",
			     image->path, range.first, spec->target);
}

static bool show_lines(struct points *points, struct text *out, struct error *error)
{
	const struct spec *spec = points->spec;
	bool shown = false;

	if (spec->kind == POINT_FILE_LINE || spec_is_source_file(spec->target))
		return show_file_lines(points, out, error);
	if (!(spec->kind == POINT_ADDRESS || spec->kind == POINT_MARKER
		      ? points_find(points, error)
		      : points_find_function(points, error)))
		return false;
	for (size_t i = 0; i < points->count; i++) {
		struct point *point = &points->items[i];
		struct source_point *lines;

		if (!point_load_source(points, point, error) ||
		    points_repeat_function(points, point))
			continue;
		unsigned base = point->source.function_line;
		unsigned skip = spec->kind == POINT_FUNCTION_LINE ? (unsigned)spec->number : 0;
		size_t count = point_function_lines(point, true, &lines);

		if (count)
			put_source(out, point->function,
				   &(struct source_listing){lines, count, base + skip, UINT_MAX,
							    base});
		else
			error_set(error, "the debug info has no lines for %s", point->function);
		shown |= count > 0;
		free(lines);
	}
	return shown;
}

bool browse_lines(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		  struct text *out, struct error *error)
{
	return browse(resolver, point, scope, show_lines, out, error);
}

static void put_variable(struct text *out, const struct variable *variable, size_t width)
{
	size_t start = out->len;

	text_put(out, "    ");
	type_name(out, variable->type);
	text_repeat(out, ' ', width + 6 - (out->len - start));
	escape_name(out, variable->name);
	if (!variable_is_present(variable))
		text_put(out, variable->pieces->kind == PLACE_GONE ? "  (optimised out)"
								   : "  (out of reach)");
	text_char(out, '\n');
}

static void put_variables(struct text *out, const struct point *point, const struct locals *locals)
{
	struct text name = {0};
	size_t width = 0;
	size_t shown = 0;

	text_put(out, "@<");
	char *holder = point->symbol ? name_shown(point->symbol->name) : xstrdup(point->function);

	escape_name(out, holder);
	free(holder);
	text_char(out, '+');
	text_uint(out, point->symbol ? point->address - point->symbol->address : 0);
	text_put(out, ">\n");
	for (size_t i = 0; i < locals->count; i++) {
		name.len = 0;
		type_name(&name, locals->items[i].type);
		width = MAX(width, name.len);
	}
	for (size_t i = 0; i < locals->count; i++) {
		const struct variable *variable = &locals->items[i];

		/* At the entry, the locals do not exist yet. */
		if (variable->name && locals_find(locals, variable->name) == variable &&
		    (variable->is_parameter || !point->is_entry || variable_is_present(variable))) {
			put_variable(out, variable, width);
			shown++;
		}
	}
	text_put(out, shown ? "" : "    (no variables)\n");
	text_free(&name);
}

static bool show_variables(struct points *points, struct text *out, struct error *error)
{
	bool shown = false;

	if (!points_find(points, error))
		return false;
	for (size_t i = 0; i < points->count; i++) {
		struct locals locals;

		if (!point_locals(points, &points->items[i], &locals, error))
			continue;
		put_variables(out, &points->items[i], &locals);
		free(locals.items);
		shown = true;
	}
	return shown;
}

bool browse_variables(struct resolver *resolver, const char *point, const struct probe_scope *scope,
		      struct text *out, struct error *error)
{
	return browse(resolver, point, scope, show_variables, out, error);
}
