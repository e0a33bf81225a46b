#include "probes/symboliser.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "host/maps.h"
#include "probes/points.h"
#include "symbols/names.h"

/* Each image holds descriptors, and a long build maps thousands of files. */
#define IMAGE_LIMIT 128

struct known_file {
	struct image *image; /* NULL if it could not be read */
};

struct symboliser {
	struct probe_scope scope;
	struct resolver *resolver;
	struct map files; /* by their keys */
	char *function;
};

struct symboliser *symboliser_create(const char *debuginfo)
{
	struct symboliser *symboliser = xcalloc(1, sizeof(*symboliser));

	symboliser->scope.debuginfo = debuginfo;
	symboliser->resolver = resolver_create();
	return symboliser;
}

static void free_file(void *item)
{
	struct known_file *file = item;

	if (file->image)
		image_close(file->image);
	free(file);
}

void symboliser_destroy(struct symboliser *symboliser)
{
	map_free(&symboliser->files, free_file);
	resolver_destroy(symboliser->resolver);
	free(symboliser->function);
	free(symboliser);
}

static void name_frame(struct symboliser *symboliser, const struct symbol *symbol,
		       struct frame *frame)
{
	free(symboliser->function);
	symboliser->function = name_shown(symbol->name);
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
	point.symbol = points.symbols ? symbols_at(points.symbols, point.address) : NULL;
	if (!point.symbol || !point.symbol->is_function)
		return;
	name_frame(symboliser, point.symbol, frame);
	frame->object = point.symbol->module;
	if (point_load_source(&points, &point, &ignored))
		source_position(point.image, point.source.address, &frame->file, &frame->line);
}

static struct image *image_of(struct symboliser *symboliser, int32_t pid,
			      const struct mapping *mapping)
{
	const struct mapped_file *mapped = mapping->file;
	struct known_file *file = map_get(&symboliser->files, mapped->key);
	struct error ignored;

	if (file || !mapped->inode)
		return file ? file->image : NULL;
	if (symboliser->files.count == IMAGE_LIMIT) {
		map_free(&symboliser->files, free_file);
		symboliser->files = (struct map){0};
	}
	int fd = maps_open(pid, &(struct maps_entry){.start = mapping->start,
						     .end = mapping->end,
						     .inode = mapped->inode,
						     .path = mapped->path});

	file = xcalloc(1, sizeof(*file));
	file->image =
		fd < 0 ? NULL
		       : image_open(fd, mapped->path, "", symboliser->scope.debuginfo, &ignored);
	map_put(&symboliser->files, mapped->key, file);
	return file->image;
}

void symboliser_user(struct symboliser *symboliser, int32_t pid, const struct mapping *mapping,
		     uint64_t address, bool returns_here, struct frame *frame)
{
	struct image *image = image_of(symboliser, pid, mapping);
	uint64_t offset = address - mapping->start + mapping->offset;

	for (size_t i = 0; image && i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];

		if (!segment->executable || offset - segment->offset > segment->size)
			continue;
		frame->address = offset - segment->offset + segment->address;
		const struct symbol *symbol =
			symbols_at(image_symbols(image), frame->address - returns_here);

		if (symbol)
			name_frame(symboliser, symbol, frame);
		if (source_load(image, NULL))
			source_position(image, frame->address - returns_here, &frame->file,
					&frame->line);
	}
}
