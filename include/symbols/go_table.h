/* Go's own table of functions, which its runtime needs and which stripping therefore leaves. */
#pragma once

#include "symbols/image.h"

/* What the table says of an address in the code. */
struct go_place {
	const char *function; /* lies in the image */
	int32_t frame_size;   /* how far the stack pointer has moved since the function began */
	bool changes_stack;   /* the function also sets that pointer in other ways */
};

/* The first release of Go whose programs have the image's kind of table, as 18 for 1.18; or 0. */
unsigned go_table_release(struct image *image);
/* Calls visit for each function. The name lies in the image. */
void go_table_list(struct image *image, void (*visit)(struct image *image, struct symbol symbol));
/* False outside Go's code. */
bool go_table_place(struct image *image, uint64_t address, struct go_place *out);
/* As source_inlined_at(), but it sets the position at depth 0 too, where that is known. */
const char *go_table_inlined_at(struct image *image, uint64_t address, unsigned depth,
				const char **file, uint32_t *line);
