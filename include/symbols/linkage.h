/* What an image asks of other files and offers to them, and the markers that it has for tracers. */
#pragma once

#include "symbols/image.h"

/* A function of another file. The strings here belong to the image. */
struct import {
	const char *name;
	uint64_t slot; /* the address at which the loader puts that of the function */
};

/* A static marker (USDT). One name may stand at many addresses. */
struct marker {
	const char *provider;
	const char *name;
	const char *arguments; /* in the assembler's notation, as "-4@%esi 8@16(%rbx)" */
	uint64_t address;
	uint64_t semaphore; /* the address of a count of its users, or 0 */
};

/* These two return how many there are; the caller frees *out. */
size_t image_imports(struct image *image, struct import **out);
size_t image_markers(struct image *image, struct marker **out);
/*
 * The address of an exported symbol, in this version or with NULL in any; 0 if there is none.
 * Unless versions is NULL, those that the symbol has are appended to it.
 */
uint64_t image_export(struct image *image, const char *name, const char *version,
		      struct text *versions);
/* The section with this index, counted from 1, as a segment. False past the last. */
bool image_section(struct image *image, size_t index, const char **name, struct segment *out);
