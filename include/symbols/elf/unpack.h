/* Private to src/symbols/elf/: makes debug info readable that elfutils is too old for. */
#pragma once

#include "symbols/elf/debug.h"

/*
 * If the ELF file has sections compressed with zstd, closes fd and returns that of a copy in memory
 * without them. Otherwise, and for -1, it returns fd.
 */
int unpack_zstd(int fd);
/* Gives each skeleton unit of the image its split unit from the package at path, if that exists. */
void unpack_package(struct image_debug *debug, const char *path);
