/* Opens the files that the code of processes comes from, and keeps the latest of them open. */
#pragma once

#include "model/mappings.h"
#include "symbols/image.h"

#define MAPPED_ROOTS_MAX 16

/* Starts as all zeros but for debuginfo, which is as for image_open(). */
struct mapped_images {
	const char *debuginfo;
	struct map files;  /* by their keys */
	struct map copies; /* what the mappings that are of no image may be copies of */
	char *roots[MAPPED_ROOTS_MAX];
	size_t root_count; /* of all that were ever added */
};

/* A file whose process has gone is also looked for under this root folder. */
void mapped_images_add_root(struct mapped_images *images, const char *root);
/* The image of a mapping's own file, or NULL. It is valid until the next call here. */
struct image *mapped_images_file(struct mapped_images *images, int32_t pid,
				 const struct mapping *mapping);
/* Likewise that of the code at *address, which becomes an address of the image's own. */
struct image *mapped_images_at(struct mapped_images *images, int32_t pid,
			       const struct mapping *mapping, uint64_t *address);
void mapped_images_free(struct mapped_images *images);
