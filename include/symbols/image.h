/* An ELF file: a program, a library, or the debug file of the kernel or a module. */
#pragma once

#include <sys/stat.h>

#include "symbols/machine.h"
#include "symbols/symbols.h"

struct segment {
	uint64_t address;
	uint64_t offset;
	uint64_t size; /* in the file */
	bool executable;
};

/* Addresses are those of the file's own symbols. */
struct image {
	char *path;
	int fd;
	struct stat status;
	const struct machine *machine;
	const uint8_t *bytes;
	size_t size;
	struct segment *segments;
	size_t segment_count;
	uint64_t entry;
	bool is_go;
	bool is_kernel; /* or a module */
	bool is_module;
	const char **needed; /* libraries */
	size_t needed_count;
	const char *rpath; /* NULL if there is none, like runpath */
	const char *runpath;
	char *refusal; /* why --debuginfo does not suit it, or NULL */
	struct symbols symbols;
	struct image_debug *debug;
};

/*
 * Takes fd, even on failure. root is where the file's own / lies, or "". debuginfo is a debug file
 * or a directory of them, or NULL.
 */
struct image *image_open(int fd, const char *path, const char *root, const char *debuginfo,
			 struct error *error);
/* Finds the debug file of the running kernel, or of a loaded module. */
struct image *image_open_kernel(const char *module, const char *debuginfo, struct error *error);
void image_close(struct image *image);
/* Loads them at first, from the debug file if the image is stripped. */
const struct symbols *image_symbols(struct image *image);
/* Whether it defines or imports any of these symbols, of which NULL is the last. */
bool image_mentions(struct image *image, const char *const *names);
/* The code that an IFUNC picked in this process, if that has the same library loaded; else 0. */
uint64_t image_resolve_here(struct image *image, const char *symbol);
/* Whether its unwind table has a function begin at address, which tells even in stripped code. */
bool image_starts_function(struct image *image, uint64_t address);
/* The start of an instruction at or before address, going by the unwind table; 0 if it is silent.
 */
uint64_t image_instruction_before(struct image *image, uint64_t address);
