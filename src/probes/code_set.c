#include "probes/code_set.h"

#include <stdlib.h>

#include "base/alloc.h"

struct code_file *code_set_file(struct code_set *set, struct image *image)
{
	struct code_file *file = map_get(&set->files, (uintptr_t)image);

	if (!file) {
		file = xcalloc(1, sizeof(*file));
		file->image = file->flows.image = file->calls.image = image;
		map_put(&set->files, (uintptr_t)image, file);
	}
	return file;
}

static void free_file(void *item)
{
	struct code_file *file = item;

	flows_free(&file->flows);
	calls_free(&file->calls);
	free(file->second_returns);
	map_free(&file->providers, NULL);
	map_free(&file->probed, NULL);
	free(file->reads.items);
	free(file);
}

void code_set_free(struct code_set *set)
{
	map_free(&set->files, free_file);
}
