/*
 * Private to src/symbols/elf/: finds the files that hold an image's debug info. libdw's own search
 * would wait on a pipe, leave the target's root, and ask servers unbidden.
 */
#pragma once

#include "symbols/elf/debug.h"

/* The bytes of a build id in hex, for the caller to free. */
char *debug_build_id_text(const void *bytes, size_t size);
/* The same of an ELF file; "" if it has none. */
char *debug_build_id(Elf *elf);
/* The same of the file at path, or NULL if it is missing or no ELF file. */
char *debug_file_build_id(const char *path);

/* Fills in the file with this build id from the system's folder, or else from the servers. */
bool debug_find_by_id(struct debug_file *out, const char *id, struct debuginfod *servers,
		      const char *name);
/* Fills in image->debug->separate. */
bool debug_find_separate(struct image *image);
/* Gives the image's DWARF the file that it shares with others, if it names one. */
void debug_link_shared(struct image *image);
/* Keeps libdw from looking for such a file by itself. */
void debug_hide_shared(Dwarf *dwarf);
/* A path that the debug info gives, from the folder of the file that holds it; to be freed. */
char *debug_path_from(const char *holder, const char *path);
void debug_file_close(struct debug_file *file);
