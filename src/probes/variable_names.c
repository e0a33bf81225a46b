#include "probes/variable_names.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "host/maps.h"
#include "probes/resolver.h"
#include "symbols/image.h"
#include "symbols/names.h"

/* Each image holds descriptors. */
#define IMAGES_KEPT 16

struct variable_names {
	const char *debuginfo;
	struct resolver *resolver;
	struct {
		uint64_t key;
		struct image *image; /* NULL if it could not be read */
	} files[IMAGES_KEPT];
	size_t opened;
};

struct variable_names *variable_names_create(const char *debuginfo)
{
	struct variable_names *names = xcalloc(1, sizeof(*names));

	names->debuginfo = debuginfo;
	names->resolver = resolver_create();
	return names;
}

void variable_names_destroy(struct variable_names *names)
{
	if (!names)
		return;
	for (size_t i = 0; i < IMAGES_KEPT; i++)
		if (names->files[i].image)
			image_close(names->files[i].image);
	resolver_destroy(names->resolver);
	free(names);
}

static char *name_within(const struct symbol *symbol, uint64_t address)
{
	char *name = name_shown(symbol->name);

	if (address == symbol->address)
		return name;
	char *inside = xasprintf("%s+%#" PRIx64, name, address - symbol->address);

	free(name);
	return inside;
}

char *variable_name_in_kernel(struct variable_names *names, uint64_t address)
{
	struct error ignored;

	resolver_refresh(names->resolver);
	const struct symbols *symbols = resolver_kernel_symbols(names->resolver, &ignored);
	const struct symbol *symbol = symbols ? symbols_at(symbols, address) : NULL;

	if (!symbol || symbol->is_function)
		return NULL;
	if (symbol->address == address)
		return name_within(symbol, address);
	/* A kernel symbol has no size: it ends at the next one. The linker's marks begin with "_".
	 */
	const struct symbol *next = symbols_at(symbols, symbol->address + symbol->size);

	return next && symbol_in_module(next, symbol->module) && *symbol->name != '_'
		       ? name_within(symbol, address)
		       : NULL;
}

static struct image *image_of(struct variable_names *names, int32_t pid, const struct mapping *code)
{
	const struct mapped_file *file = code->file;
	struct error ignored;

	for (size_t i = 0; i < IMAGES_KEPT; i++)
		if (names->files[i].key == file->key)
			return names->files[i].image;
	size_t slot = names->opened++ % IMAGES_KEPT;
	int fd = maps_open(pid, &(struct maps_entry){.start = code->start,
						     .end = code->end,
						     .inode = file->inode,
						     .path = file->path});

	if (names->files[slot].image)
		image_close(names->files[slot].image);
	names->files[slot].key = file->key;
	return names->files[slot].image =
		       fd < 0 ? NULL : image_open(fd, file->path, "", names->debuginfo, &ignored);
}

struct presence {
	const struct mapping *code;
	bool alive;
};

static bool is_that_code(void *context, const struct maps_entry *entry)
{
	struct presence *presence = context;

	presence->alive = true;
	return entry->inode == presence->code->file->inode &&
	       entry->start - entry->offset == presence->code->start - presence->code->offset;
}

/* The stream does not tell of a dlclose(), after which anything may lie where the library did. */
static bool was_unloaded(int32_t pid, const struct mapping *code)
{
	struct presence presence = {.code = code};

	return !maps_find(pid, is_that_code, &presence) && presence.alive;
}

char *variable_name_in_process(struct variable_names *names, int32_t pid,
			       const struct mapping *code, uint64_t address)
{
	struct image *image = code->file->inode ? image_of(names, pid, code) : NULL;

	for (size_t i = 0; image && i < image->segment_count; i++) {
		const struct segment *segment = &image->segments[i];

		if (!segment->executable || segment->offset + segment->size <= code->offset ||
		    segment->offset >= code->offset + (code->end - code->start))
			continue;
		uint64_t bias = code->start - code->offset + segment->offset - segment->address;
		const struct symbol *symbol = symbols_at(image_symbols(image), address - bias);

		if (symbol && !symbol->is_function && symbol->size && !was_unloaded(pid, code))
			return name_within(symbol, address - bias);
	}
	return NULL;
}
