#include "probes/symboliser.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "host/jit_names.h"
#include "host/maps.h"
#include "probes/points.h"
#include "symbols/names.h"
#include "symbols/unwind.h"

/* Each image holds descriptors, and a long build maps thousands of files. */
#define IMAGE_LIMIT 128

struct known_file {
	struct image *image; /* NULL if it could not be read */
};

struct symboliser {
	struct probe_scope scope;
	struct resolver *resolver;
	struct map files; /* by their keys */
	struct jit_names jit;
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
	text_free(&symboliser->jit.lines);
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

static struct image *open_mapped(const struct symboliser *symboliser, int32_t pid,
				 const struct mapping *mapping)
{
	const struct mapped_file *mapped = mapping->file;
	struct maps_entry entry = {.start = mapping->start,
				   .end = mapping->end,
				   .inode = mapped->inode,
				   .path = mapped->path};
	int fd = mapped->inode ? maps_open(pid, &entry) : maps_copy_vdso(pid, &entry);
	char *root = xasprintf("/proc/%d/root", pid);
	struct stat theirs;
	struct stat ours;
	bool apart = !stat(root, &theirs) && !stat("/", &ours) &&
		     (theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino);
	struct image *image = fd < 0 ? NULL
				     : image_open(fd, mapped->path, apart ? root : "",
						  symboliser->scope.debuginfo, &(struct error){0});

	free(root);
	return image;
}

/* Gives the image, and turns *address into one of its own. NULL if there is none. */
static struct image *image_at(struct symboliser *symboliser, int32_t pid,
			      const struct mapping *mapping, uint64_t *address)
{
	const struct mapped_file *mapped = mapping->file;
	struct known_file *file = map_get(&symboliser->files, mapped->key);
	uint64_t offset = *address - mapping->start + mapping->offset;

	if (!mapped->inode && strcmp(mapped->path, MAPPED_VDSO) != 0)
		return NULL;
	if (file && file->image && image_has_changed(file->image)) {
		free_file(map_remove(&symboliser->files, mapped->key));
		file = NULL;
	}
	if (!file && symboliser->files.count == IMAGE_LIMIT) {
		map_free(&symboliser->files, free_file);
		symboliser->files = (struct map){0};
	}
	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->image = open_mapped(symboliser, pid, mapping);
		map_put(&symboliser->files, mapped->key, file);
	}
	for (size_t i = 0; file->image && i < file->image->segment_count; i++) {
		const struct segment *segment = &file->image->segments[i];

		if (segment->executable && offset - segment->offset <= segment->size) {
			*address = offset - segment->offset + segment->address;
			return file->image;
		}
	}
	return NULL;
}

static bool name_compiled(struct symboliser *symboliser, int32_t pid, uint64_t address,
			  uint64_t *start)
{
	free(symboliser->function);
	symboliser->function = jit_names_find(&symboliser->jit, pid, address, start);
	return symboliser->function;
}

void symboliser_user(struct symboliser *symboliser, const struct code_place *place, unsigned depth,
		     struct frame *frame)
{
	uint64_t address = place->address;
	struct image *image = image_at(symboliser, place->pid, place->mapping, &address);
	uint64_t inside = address - place->returns_here;
	const char *inlined = NULL;
	uint64_t start;

	if (!image) {
		if (name_compiled(symboliser, place->pid, inside, &start))
			*frame = (struct frame){address, address - start, symboliser->function,
						.object = "[jit]"};
		return;
	}
	frame->address = address;
	if (source_load(image, NULL)) {
		source_position(image, inside, &frame->file, &frame->line);
		inlined = source_inlined_at(image, inside, depth, &frame->file, &frame->line);
	}
	const struct symbol *symbol = inlined ? &(struct symbol){address, .name = inlined}
					      : symbols_at(image_symbols(image), inside);

	frame->inlined = inlined;
	if (symbol)
		name_frame(symboliser, symbol, frame);
}

struct unwind_rule *symboliser_rule(struct symboliser *symboliser, const struct code_place *place)
{
	uint64_t address = place->address - place->returns_here;
	struct image *image = image_at(symboliser, place->pid, place->mapping, &address);
	uint64_t start;

	if (image)
		return image_unwind_rule(image, address);
	struct unwind_rule *rule = xcalloc(1, sizeof(*rule));

	/* A compiler that names its code for perf keeps frame pointers for it too. */
	if (name_compiled(symboliser, place->pid, address, &start))
		rule->kind = UNWIND_FRAME_POINTER;
	return rule;
}
