/* What an image's unwind table says of its functions. Stripping leaves that table. */
#pragma once

#include "symbols/image.h"

/* The code of a function, or of a part of one that the compiler has moved away. */
struct code_extent {
	uint64_t start;
	uint64_t size;
	uint64_t handlers; /* the address of its table for exceptions, or 0 */
};

/* All that the table covers, by address. Returns how many there are; the image owns *out. */
size_t image_frames(struct image *image, const struct code_extent **out);
/* The one of those that holds an address, or NULL. */
const struct code_extent *image_frame_at(struct image *image, uint64_t address);
/* Whether the stack at an address is just as a call leaves it, unlike in a function's cold part. */
bool image_has_no_frame(struct image *image, uint64_t address);
/*
 * The places at which an exception comes back into the function around an address. Returns how many
 * there are; the caller frees *out.
 */
size_t image_landing_pads(struct image *image, uint64_t address, uint64_t **out);
