/*
 * An image is an open ELF file: a program, a library, or the debug file of the kernel or a module.
 * This gives its segments and symbols; source.h reads its debug info.
 */
#pragma once

#include <sys/stat.h>

#include "symbols/debuginfod.h"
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
	bool has_goroutine_register; /* and passes arguments and results in registers */
	bool is_kernel;		     /* or a module */
	bool is_module;
	const char **needed; /* libraries */
	size_t needed_count;
	const char *interpreter; /* the loader that it asks for, or NULL */
	const char *soname;	 /* or NULL */
	const char *rpath;	 /* NULL if there is none, like runpath */
	const char *runpath;
	char *refusal; /* why --debuginfo does not suit it, or NULL */
	struct debuginfod
		*servers; /* asked for its debug file, if the user has named it; or NULL */
	struct symbols symbols;
	struct go_table *go_table; /* NULL until it is needed */
	struct image_debug *debug;
};

/*
 * Opens the ELF file behind fd, which it owns from now on, even on failure. path is its name for
 * messages and for finding its debug file. root is where the file's own / lies, as for a container,
 * or "". debuginfo is a debug file or a directory of them, or NULL. Returns NULL on failure.
 */
struct image *image_open(int fd, const char *path, const char *root, const char *debuginfo,
			 struct error *error);
/*
 * Opens the debug file of a loaded module, or of the running kernel if module is NULL. Returns NULL
 * if there is none that suits.
 */
struct image *image_open_kernel(const char *module, const char *debuginfo,
				struct debuginfod *servers, struct error *error);
/* Frees the image, and with it every symbol, string and type that came from it. */
void image_close(struct image *image);
/* Whether its file or its debug file has been written to since, so that it no longer holds. */
bool image_has_changed(const struct image *image);
/* The image's symbols, read at the first call, from the debug file if the image is stripped. */
const struct symbols *image_symbols(struct image *image);
/* Whether the image defines or imports any of these symbols. The list ends with NULL. */
bool image_mentions(struct image *image, const char *const *names);
/*
 * The address in the image of the code that an IFUNC picked for systrail's own process, which is
 * what it will pick for the target. 0 unless systrail has the same library loaded.
 */
uint64_t image_resolve_here(struct image *image, const char *symbol);
