/* What an image's file holds at an address. */
#pragma once

#include "symbols/image.h"

/* The bytes from the address to the end of its segment, and how many; NULL and 0 outside all. */
const uint8_t *image_bytes(const struct image *image, uint64_t address, size_t *size);
/* A word as the file has it, before the loader changes it. 0 outside the file. */
uint64_t image_word(const struct image *image, uint64_t address);
