/* Stands in for src/symbols/elf/. No image ever opens, so only the first two can be reached. */
#include "symbols/linkage.h"
#include "symbols/source.h"
#include "symbols/unwind.h"
#include "symbols/unwind_index.h"

#ifndef HAVE_ELFUTILS

#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct image *image_open_kernel(const char *module, const char *debuginfo,
				struct debuginfod *servers, struct error *error)
{
	error_set(error, "this systrail was built without elfutils, which reads programs and their "
			 "debug info; install libdw-dev and build it again");
	return NULL;
}

struct image *image_open(int fd, const char *path, const char *root, const char *debuginfo,
			 struct error *error)
{
	close(fd);
	return image_open_kernel(NULL, NULL, NULL, error);
}

struct debuginfod *debuginfod_create(struct debuginfod_voice voice, enum debuginfod_wait wait)
{
	return NULL;
}

void debuginfod_destroy(struct debuginfod *self)
{
}

void debuginfod_stop_waiting(struct debuginfod *self)
{
}

bool debuginfod_await(struct debuginfod *self)
{
	return false;
}

unsigned debuginfod_late_answers(struct debuginfod *self)
{
	return 0;
}

bool image_has_changed(const struct image *image)
{
	return false;
}

void image_close(struct image *image)
{
}

const struct symbols *image_symbols(struct image *image)
{
	return &image->symbols;
}

bool image_mentions(struct image *image, const char *const *names)
{
	return false;
}

uint64_t image_resolve_here(struct image *image, const char *symbol)
{
	return 0;
}

size_t image_frames(struct image *image, const struct code_extent **out)
{
	*out = NULL;
	return 0;
}

const struct code_extent *image_frame_at(struct image *image, uint64_t address)
{
	return NULL;
}

bool image_has_no_frame(struct image *image, uint64_t address)
{
	return false;
}

size_t image_landing_pads(struct image *image, uint64_t address, uint64_t **out)
{
	*out = NULL;
	return 0;
}

size_t image_slots(struct image *image, struct linkage_slot **out)
{
	*out = NULL;
	return 0;
}

bool image_imports(struct image *image, const char *name)
{
	return false;
}

size_t image_markers(struct image *image, struct marker **out)
{
	*out = NULL;
	return 0;
}

uint64_t image_export(struct image *image, const char *name, const char *version,
		      struct text *versions)
{
	return 0;
}

bool image_section(struct image *image, size_t index, const char **name, struct segment *out)
{
	return false;
}

bool source_load(struct image *image, struct error *error)
{
	return image_open_kernel(NULL, NULL, NULL, error);
}

bool source_point_at(struct image *image, uint64_t address, bool outermost,
		     struct source_point *out)
{
	return false;
}

bool source_position(struct image *image, uint64_t address, const char **file, uint32_t *line)
{
	return false;
}

const char *source_inlined_at(struct image *image, uint64_t address, unsigned depth,
			      const char **file, uint32_t *line)
{
	return NULL;
}

struct unwind_rule *image_unwind_rule(struct image *image, uint64_t address, bool returns_here)
{
	return NULL;
}

size_t source_find_lines(struct image *image, const struct source_range *range,
			 struct source_point **out)
{
	*out = NULL;
	return 0;
}

size_t source_find_inlined(struct image *image, const char *function, uint64_t near,
			   struct source_point **out)
{
	*out = NULL;
	return 0;
}

void source_locals(struct image *image, const struct source_point *point, struct locals *out)
{
	*out = (struct locals){0};
}

bool source_global(struct image *image, const struct source_point *point, const char *name,
		   struct variable *out)
{
	return false;
}

void source_list_globals(struct image *image, const struct source_point *point,
			 void (*visit)(void *context, const char *name), void *context)
{
}

#endif
