#include "probes/symboliser.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/escape.h"
#include "probes/mapped_images.h"
#include "probes/points.h"
#include "symbols/go_table.h"
#include "symbols/names.h"
#include "symbols/python.h"
#include "symbols/unwind.h"

struct symboliser {
	struct probe_scope scope;
	struct resolver *resolver;
	struct mapped_images images;
	struct compiled_code compiled;
	bool parameters;
	bool has_told_of_python;
	char *function;
};

struct symboliser *symboliser_create(const char *debuginfo, bool parameters)
{
	struct symboliser *symboliser = xcalloc(1, sizeof(*symboliser));

	symboliser->scope.debuginfo = symboliser->images.debuginfo = debuginfo;
	symboliser->parameters = parameters;
	symboliser->resolver = resolver_create();
	return symboliser;
}

struct compiled_code *symboliser_compiled(struct symboliser *symboliser)
{
	return &symboliser->compiled;
}

void symboliser_add_root(struct symboliser *symboliser, const char *root)
{
	mapped_images_add_root(&symboliser->images, root);
}

void symboliser_destroy(struct symboliser *symboliser)
{
	mapped_images_free(&symboliser->images);
	resolver_destroy(symboliser->resolver);
	compiled_code_free(&symboliser->compiled);
	free(symboliser->function);
	free(symboliser);
}

static void name_frame(struct symboliser *symboliser, const struct symbol *symbol,
		       struct frame *frame)
{
	free(symboliser->function);
	symboliser->function = symboliser->parameters && !name_is_fragment(symbol->name)
				       ? name_with_parameters(symbol->name)
				       : name_shown(symbol->name);
	frame->function = symboliser->function;
	frame->offset = frame->address - symbol->address;
}

void symboliser_kernel(struct symboliser *symboliser, uint64_t address, bool returns_here,
		       struct frame *frame)
{
	struct points points = {.resolver = symboliser->resolver, .scope = &symboliser->scope};
	struct point point = {.address = address - returns_here, .function = ""};
	struct error ignored;

	resolver_refresh(symboliser->resolver);
	points.symbols = resolver_kernel_symbols(symboliser->resolver, &ignored);
	point.symbol = points.symbols ? symbols_at(points.symbols, address) : NULL;
	/* No call precedes the trampoline of return probes, and a call may end a function. */
	if (point.symbol && strstr(point.symbol->name, "_trampoline"))
		point.address = address;
	else if (points.symbols)
		point.symbol = symbols_at(points.symbols, point.address);
	if (!point.symbol || !point.symbol->is_function)
		return;
	name_frame(symboliser, point.symbol, frame);
	frame->object = point.symbol->module;
	if (point_load_source(&points, &point, &ignored))
		source_position(point.image, point.source.address, &frame->file, &frame->line);
}

static void name_compiled(struct symboliser *symboliser, const struct code_place *place,
			  struct frame *frame)
{
	const struct jit_name *name = compiled_code_name(&symboliser->compiled, place, false);

	if (!name && *place->mapping->file->path)
		return;
	*frame = (struct frame){place->address, name ? place->address - name->start : 0,
				name ? name->name : NULL, "[jit]", .awaits_name = !name};
	compiled_code_advise(&symboliser->compiled, place);
}

bool symboliser_python(struct symboliser *symboliser, int32_t pid, const struct mapping *mapping,
		       uint32_t *version)
{
	struct image *image = mapped_images_file(&symboliser->images, pid, mapping);

	*version = image ? python_version(image) : 0;
	return image;
}

static bool is_for_musl(const struct image *image)
{
	for (size_t i = 0; i < image->needed_count; i++)
		if (!strcmp(image->needed[i], "libc.so") || strstr(image->needed[i], "libc.musl"))
			return true;
	return false;
}

static void tell_of_unknown_python(struct symboliser *symboliser, struct image *image)
{
	struct text *remarks = symboliser->compiled.remarks;

	if (!remarks || symboliser->has_told_of_python ||
	    (python_version(image) && !is_for_musl(image)))
		return;
	symboliser->has_told_of_python = true;
	escape_name(remarks, image->path);
	text_put(remarks, " has only native frames; those of Python need a 64-bit CPython ");
	python_put_versions(remarks);
	text_put(remarks, " on glibc that is not free-threaded\n");
}

void symboliser_user(struct symboliser *symboliser, const struct code_place *place, unsigned depth,
		     struct frame *frame)
{
	uint64_t address = place->address;
	struct image *image =
		mapped_images_at(&symboliser->images, place->pid, place->mapping, &address);
	uint64_t inside = address - place->returns_here;
	const char *inlined = NULL;

	if (!image) {
		name_compiled(symboliser, place, frame);
		return;
	}
	frame->address = address;
	frame->object = image->path;
	if (source_load(image, NULL)) {
		source_position(image, inside, &frame->file, &frame->line);
		inlined = source_inlined_at(image, inside, depth, &frame->file, &frame->line);
	}
	if (!frame->file && image->is_go)
		inlined = go_table_inlined_at(image, inside, depth, &frame->file, &frame->line);
	const struct symbol *symbol = inlined ? &(struct symbol){address, .name = inlined}
					      : symbols_at(image_symbols(image), inside);

	frame->inlined = inlined;
	if (symbol && !inlined && python_is_interpreter(symbol->name))
		tell_of_unknown_python(symboliser, image);
	if (symbol)
		name_frame(symboliser, symbol, frame);
}

struct unwind_rule *symboliser_rule(struct symboliser *symboliser, const struct code_place *place)
{
	uint64_t address = place->address - place->returns_here;
	struct image *image =
		mapped_images_at(&symboliser->images, place->pid, place->mapping, &address);

	if (image)
		return image_unwind_rule(image, address + place->returns_here, place->returns_here);
	return compiled_code_rule(&symboliser->compiled, place);
}
