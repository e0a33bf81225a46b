#include "probes/points.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "base/nearest.h"
#include "probes/library_calls.h"
#include "probes/markers.h"
#include "symbols/code.h"
#include "symbols/kernel_types.h"
#include "symbols/linkage.h"
#include "symbols/names.h"

#define LINES_SUGGESTED 3

static bool blame_target(const struct points *points, struct error *error)
{
	return spec_blame(error, points->spec->text, points->spec->target_at);
}

bool points_open(struct points *points, struct resolver *resolver, const struct spec *spec,
		 const struct probe_scope *scope, struct error *error)
{
	*points = (struct points){.resolver = resolver,
				  .scope = scope,
				  .spec = spec,
				  .code = resolver_code(resolver)};
	resolver_refresh(resolver);
	if (spec->binary && !resolver_is_module(spec->binary, scope)) {
		points->program = resolver_binary(resolver, spec->binary, scope, error);
		if (!points->program)
			return spec_blame(error, spec->text, spec->binary_at);
		points->symbols = image_symbols(points->program);
		return true;
	}
	points->module = spec->binary;
	points->symbols = resolver_kernel_symbols(resolver, error);
	return points->symbols;
}

void points_free(struct points *points)
{
	for (size_t i = 0; i < points->count; i++) {
		free(points->items[i].function);
		free(points->items[i].declaration);
	}
	free(points->routes);
	points->routes = NULL;
	points->route_count = 0;
	free(points->items);
	points->items = NULL;
	points->count = 0;
}

static struct image *debug_image(const struct points *points, const char *module,
				 struct error *error)
{
	struct image *image = points->program;

	if (!image)
		image = resolver_kernel_image(points->resolver, module, points->scope->debuginfo,
					      error);
	return image && source_load(image, error) ? image : NULL;
}

struct image *points_debug_image(const struct points *points, struct error *error)
{
	return debug_image(points, points->module, error);
}

/*
 * The same symbol in the other of a kernel's two tables, its debug file's and the running one. Only
 * the distance from _stext tells static functions of one name apart.
 */
static const struct symbol *counterpart(const struct symbol *symbol, const struct symbols *from,
					const struct symbols *to, bool in_module,
					const char *module)
{
	const struct symbol *here = in_module ? NULL : symbols_named(from, "_stext", NULL, NULL);
	const struct symbol *there = in_module ? NULL : symbols_named(to, "_stext", NULL, NULL);

	if (here && there && here->address && there->address)
		return symbols_at(to, symbol->address - here->address + there->address);
	return symbols_named(to, symbol->name, module, NULL);
}

bool point_load_source(const struct points *points, struct point *point, struct error *error)
{
	const char *module = point->symbol ? point->symbol->module : NULL;
	uint64_t address = point->address;

	if (point->source.copy)
		return true;
	struct image *image = debug_image(points, module, error);

	if (!image)
		return false;
	point->image = image;
	if (!points->program && point->symbol) {
		const struct symbol *own = counterpart(point->symbol, points->symbols,
						       image_symbols(point->image), module, NULL);

		address = own ? own->address + (point->address - point->symbol->address) : 0;
	}
	return source_point_at(point->image, address, point->is_entry, &point->source) ||
	       fail(error, "the debug info of %s does not describe %s", point->image->path,
		    point->function);
}

static bool locals_from_btf(const struct points *points, const struct point *point,
			    struct locals *out, struct error *error)
{
	const struct symbol *symbol = point->symbol;

	for (size_t i = 0; i < points->count; i++) {
		const struct symbol *other = points->items[i].symbol;

		if (other && other != symbol && !strcmp(other->name, symbol->name) &&
		    symbol_in_module(other, symbol->module))
			return fail(error, "BTF cannot tell the functions named %s apart",
				    symbol->name);
	}
	return kernel_types_function(resolver_kernel_types(points->resolver), symbol->module,
				     symbol->name, out, error);
}

bool point_locals(const struct points *points, struct point *point, struct locals *out,
		  struct error *error)
{
	bool by_btf = !points->program && point->is_entry;
	struct error later;

	*out = (struct locals){0};
	if (point->operands)
		return marker_locals(point, out), true;
	if (point->route)
		return library_call_locals(point, out, error);
	if (by_btf && locals_from_btf(points, point, out, error))
		return true;
	if (!point_load_source(points, point, by_btf ? &later : error))
		return by_btf && fail(error, "%s, and %s", error->text, later.text);
	source_locals(point->image, &point->source, out);
	return out->known ||
	       fail(error, "the debug info of %s has lines but no types", point->function);
}

static void add_point(struct points *points, const char *name, const struct symbol *symbol,
		      uint64_t address)
{
	ARRAY_PUSH(points->items, points->count,
		   (struct point){.function = name_shown(name),
				  .symbol = symbol,
				  .address = address,
				  .is_entry = symbol && symbol->address == address &&
					      !name_is_fragment(symbol->name),
				  .image = points->program});
}

static void add_source_point(struct points *points, struct image *image, const char *module,
			     const struct source_point *source)
{
	const struct symbol *symbol = symbols_at(image_symbols(image), source->address);
	uint64_t address = source->address;

	for (size_t i = 0; i < points->count; i++)
		if (points->items[i].image == image && points->items[i].source.address == address)
			return;
	if (!points->program) {
		uint64_t offset = symbol ? address - symbol->address : 0;

		/* Code that ran only at boot is gone. */
		if (!symbol || !(symbol = counterpart(symbol, image_symbols(image), points->symbols,
						      module, module)))
			return;
		address = symbol->address + offset;
	}
	/* gcc gives a static C++ function no linkage name, and its own lacks the namespace. */
	add_point(points,
		  symbol && !source->inlined && !name_is_fragment(symbol->name) ? symbol->name
										: source->function,
		  symbol, address);
	points->items[points->count - 1].is_entry = false;
	points->items[points->count - 1].image = image;
	points->items[points->count - 1].source = *source;
}

static void add_function(struct points *points, const struct symbol *symbol)
{
	uint64_t *addresses;

	if (!symbol->is_indirect) {
		add_point(points, symbol->name, symbol, symbol->address);
		return;
	}
	bool has_choice;
	size_t count = code_implementations(points->program, symbol, &addresses, &has_choice);

	if (has_choice && name_is_glob(points->spec->target))
		count = 1;
	for (size_t i = 0; i < count; i++) {
		size_t known = 0;

		while (known < points->count && points->items[known].address != addresses[i])
			known++;
		if (known < points->count)
			continue;
		add_point(points, symbol->name, symbols_at(points->symbols, addresses[i]),
			  addresses[i]);
		points->items[known].is_entry = true;
		points->items[known].is_spare = has_choice && i;
	}
	free(addresses);
}

static bool is_candidate(const struct points *points, const struct symbol *symbol)
{
	return symbol->is_function && (!points->module || symbol_in_module(symbol, points->module));
}

static bool add_matches(struct points *points, struct error *error)
{
	struct name_pattern pattern = name_pattern_for(points->spec->target, points->symbols);
	uint64_t last = 0;
	size_t count = 0;

	for (size_t i = 0; i < points->symbols->count; i++) {
		const struct symbol *symbol = &points->symbols->items[i];

		if (!is_candidate(points, symbol) || (last && symbol->address == last) ||
		    !name_matches(&pattern, symbol->name))
			continue;
		last = symbol->address;
		if (++count <= POINT_LIMIT)
			add_function(points, symbol);
	}
	if (count > POINT_LIMIT)
		return fail(error, "'%s' matches %zu functions, and the limit is %d; narrow it",
			    pattern.text, count, POINT_LIMIT);
	return !count || points->count ||
	       fail(error, "cannot tell which code the IFUNC %s picks; probe that by its own name",
		    pattern.text);
}

static void add_inlined(struct points *points, uint64_t near)
{
	struct source_point *found;
	struct error ignored;
	struct image *image = points->program && !source_load(points->program, NULL)
				      ? NULL
				      : points_debug_image(points, &ignored);
	size_t count = image ? source_find_inlined(image, points->spec->target, near, &found) : 0;

	for (size_t i = 0; i < count; i++)
		add_source_point(points, image, points->module, &found[i]);
	if (image)
		free(found);
}

static bool explain_unknown(const struct points *points, struct error *error)
{
	const char *name = points->spec->target;
	char *tail = xasprintf("*::%s", name);
	struct name_pattern qualified = name_pattern(tail);
	struct text hint = {0};
	struct nearest nearest;

	nearest_init(&nearest, name);
	for (size_t i = 0; i < points->symbols->count && !hint.len && !name_is_glob(name); i++) {
		const struct symbol *symbol = &points->symbols->items[i];

		if (!is_candidate(points, symbol) || name_is_fragment(symbol->name))
			continue;
		char *shown = name_shown(symbol->name);

		nearest_offer(&nearest, shown);
		if (name_is_mangled(symbol->name) && name_matches(&qualified, symbol->name))
			text_printf(&hint, "; did you mean %s?", shown);
		free(shown);
	}
	text_put(&hint, hint.len ? "" : nearest_hint(&nearest));
	if (points->program && !hint.len && !source_load(points->program, NULL))
		text_printf(&hint, "; %s",
			    points->program->refusal
				    ? points->program->refusal
				    : "if it is stripped, give --debuginfo FILE or an address");
	if (points->program || points->module)
		error_set(error, "no function '%s' in %s", name,
			  points->program ? points->program->path : points->module);
	else
		error_set(error, "no kernel function '%s'", name);
	struct text safe = {0};

	escape_name(&safe, text_string(&hint));
	error_set(error, "%s%s", error->text, text_string(&safe));
	text_free(&safe);
	text_free(&hint);
	free(tail);
	return false;
}

/* NAME@VERSION or NAME@@VERSION, as nm prints it. */
static bool add_versioned(struct points *points, const char *name, const char *version,
			  struct error *error)
{
	struct text versions = {0};
	uint64_t address = image_export(points->program, name, version, &versions);

	for (size_t i = 0; address && !points->count && i < points->symbols->count; i++) {
		const struct symbol *symbol = &points->symbols->items[i];

		if (symbol->address == address && symbol->is_function &&
		    !strcmp(symbol->name, name))
			add_function(points, symbol);
	}
	bool ok = address || !versions.len ||
		  fail(error, "%s has no version %s in %s; it has %s", name, version,
		       points->program->path, text_string(&versions));

	text_free(&versions);
	return ok;
}

static bool add_named(struct points *points, struct error *error)
{
	const char *target = points->spec->target;
	const char *at = points->program ? strchr(target, '@') : NULL;
	char *name = xmemdup(target, strcspn(target, "@"));
	bool ok =
		add_matches(points, error) &&
		(points->count || !at || add_versioned(points, name, at + strspn(at, "@"), error));

	free(name);
	return ok;
}

static bool move_to_library(struct points *points)
{
	const char *target = points->spec->target;
	char *name = xmemdup(target, strcspn(target, "@"));
	struct image *library =
		resolver_import(points->resolver, points->program, name, points->scope);

	free(name);
	if (!library)
		return false;
	points->program = library;
	points->symbols = image_symbols(library);
	points->is_imported = true;
	return true;
}

bool points_find_function(struct points *points, struct error *error)
{
	bool is_glob = name_is_glob(points->spec->target);

	if (!add_named(points, error) || (!points->count && points->program && !is_glob &&
					  move_to_library(points) && !add_named(points, error)))
		return blame_target(points, error);
	if (!points->count && !is_glob)
		add_inlined(points, 0);
	return points->count || explain_unknown(points, error) || blame_target(points, error);
}

size_t point_function_lines(const struct point *point, bool every_copy, struct source_point **out)
{
	const struct source_point *source = &point->source;
	struct source_range range = {.file = source->file,
				     .first = source->function_line,
				     .last = UINT_MAX,
				     .near = source->address,
				     .only_near = !every_copy,
				     .function_line = source->function_line,
				     .copy = source->copy};

	return source_find_lines(point->image, &range, out);
}

/* Appends the few of the lines that are nearest to line, as PREFIX:NUMBER counted from base. */
static void put_nearest(struct text *out, const struct source_point *lines, size_t count,
			unsigned line, const char *prefix, unsigned base)
{
	unsigned chosen[LINES_SUGGESTED];
	size_t taken = 0;

	for (size_t i = 0; i < count; i++) {
		if (taken && chosen[taken - 1] == lines[i].line)
			continue;
		if (taken == LINES_SUGGESTED) {
			if (labs((long)lines[i].line - line) >= labs((long)chosen[0] - line))
				break;
			memmove(chosen, chosen + 1, --taken * sizeof(*chosen));
		}
		chosen[taken++] = lines[i].line;
	}
	for (size_t i = 0; i < taken; i++) {
		text_put(out, i ? ", " : "");
		escape_name(out, prefix);
		text_printf(out, ":%u", chosen[i] - base);
	}
}

void point_explain_variable(const struct point *point, const char *name, struct text *out)
{
	struct source_point *lines = NULL;
	size_t count = point->source.copy ? point_function_lines(point, false, &lines) : 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct locals locals;

		source_locals(point->image, &lines[i], &locals);
		if (locals_find(&locals, name) && variable_is_present(locals_find(&locals, name)))
			lines[kept++] = lines[i];
		free(locals.items);
	}
	text_put(out, kept ? "; it can be read at " : "");
	put_nearest(out, lines, kept, point->source.line, point->function,
		    point->source.function_line);
	free(lines);
}

static void add_line(struct points *points, struct image *image, const char *module,
		     const struct source_range *range)
{
	struct source_point *found;
	size_t count = source_find_lines(image, range, &found);

	for (size_t i = 0; i < count; i++)
		add_source_point(points, image, module, &found[i]);
	free(found);
}

static bool explain_line(const struct spec *spec, struct source_point *lines, size_t count,
			 unsigned base, struct error *error)
{
	struct text nearest = {0};

	put_nearest(&nearest, lines, count, base + (unsigned)spec->number, spec->target, base);
	error_set(error, "no code starts at line %" PRIu64 " of %s; the nearest is at %s",
		  spec->number, spec->target, text_string(&nearest));
	text_free(&nearest);
	free(lines);
	return false;
}

static bool find_file_line(struct points *points, struct error *error)
{
	const struct spec *spec = points->spec;
	struct source_range range = {.file = spec->target,
				     .first = (unsigned)spec->number,
				     .last = (unsigned)spec->number};
	struct image *image = points_debug_image(points, error);
	struct source_point *lines;

	if (!image)
		return false;
	add_line(points, image, points->module, &range);
	if (points->count)
		return true;
	size_t count = source_find_lines(
		image, &(struct source_range){.file = spec->target, .last = UINT_MAX}, &lines);

	if (count)
		return explain_line(spec, lines, count, 0, error);
	return fail(error, "no code of %s comes from a file named %s", image->path, spec->target);
}

bool points_repeat_function(const struct points *points, const struct point *entry)
{
	for (const struct point *entries = points->items; entries < entry; entries++)
		if (entries->image == entry->image && entries->source.file && entry->source.file &&
		    entries->source.function_line == entry->source.function_line &&
		    !strcmp(entries->source.file, entry->source.file))
			return true;
	return false;
}

static bool find_function_line(struct points *points, struct points *entries, struct error *error)
{
	const struct point *described = NULL;
	struct source_point *lines;

	for (size_t i = 0; i < entries->count; i++) {
		struct point *entry = &entries->items[i];

		if (!point_load_source(entries, entry, error) ||
		    points_repeat_function(entries, entry))
			continue;
		unsigned line = entry->source.function_line + (unsigned)points->spec->number;

		described = entry;
		add_line(points, entry->image, entry->symbol ? entry->symbol->module : NULL,
			 &(struct source_range){.file = entry->source.file,
						.first = line,
						.last = line,
						.near = entry->source.address,
						.function_line = entry->source.function_line,
						.copy = entry->source.copy});
	}
	if (points->count || !described)
		return points->count;
	size_t count = point_function_lines(described, false, &lines);

	return explain_line(points->spec, lines, count, described->source.function_line, error);
}

static bool find_offset(struct points *points, const struct points *entries, struct error *error)
{
	uint64_t offset = points->spec->number;

	for (size_t i = 0; i < entries->count; i++) {
		const struct point *entry = &entries->items[i];

		if (entry->source.inlined || !entry->symbol)
			return fail(error,
				    "%s is always inlined, so it has no offsets; give a line",
				    entry->function);
		if (entry->symbol->size && offset >= entry->symbol->size)
			return fail(error, "%s is only %" PRIu64 " bytes long", entry->function,
				    entry->symbol->size);
		add_point(points, entry->function, entry->symbol, entry->address + offset);
	}
	return true;
}

static bool starts_function(struct image *image, uint64_t address)
{
	const struct code_extent *frame = image_frame_at(image, address);

	return frame && frame->start == address && image_has_no_frame(image, address);
}

static bool find_address(struct points *points, struct error *error)
{
	uint64_t address = points->spec->number;
	const struct symbol *symbol = symbols_at(points->symbols, address);

	if (!points->program && (!symbol || !symbol->is_function))
		return fail(error, "%#" PRIx64 " is in no function of the running kernel", address);
	add_point(points, symbol ? symbol->name : points->spec->target, symbol, address);
	if (!symbol)
		points->items->is_entry = starts_function(points->program, address);
	return true;
}

/* The copies that a function's own unit has inlined would otherwise run unseen. */
static void add_nearby_inlined(struct points *points)
{
	size_t real = points->count;

	if (!points->program || name_is_glob(points->spec->target) || points->items->source.copy)
		return;
	for (size_t i = 0; i < real; i++)
		add_inlined(points, points->items[i].address);
}

bool points_find(struct points *points, struct error *error)
{
	enum point_kind kind = points->spec->kind;
	struct points entries = *points;
	bool ok;

	if (kind == POINT_MARKER || kind == POINT_CALLS)
		return (points->program
				? (kind == POINT_MARKER ? markers_find : library_calls_find)(points,
											     error)
				: fail(error,
				       "this needs a program or a library, not the kernel")) ||
		       blame_target(points, error);
	if (kind == POINT_FUNCTION) {
		if (!points_find_function(points, error))
			return false;
		add_nearby_inlined(points);
		return true;
	}
	if (kind == POINT_ADDRESS || kind == POINT_FILE_LINE)
		return (kind == POINT_ADDRESS ? find_address(points, error)
					      : find_file_line(points, error)) ||
		       blame_target(points, error);
	ok = points_find_function(&entries, error);
	points->program = entries.program;
	points->symbols = entries.symbols;
	points->is_imported = entries.is_imported;
	ok = ok && ((kind == POINT_OFFSET ? find_offset(points, &entries, error)
					  : find_function_line(points, &entries, error)) ||
		    blame_target(points, error));
	points_free(&entries);
	return ok;
}
