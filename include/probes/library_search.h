/*
 * Finds a program's libraries by the rules of ld.so(8). Asking the loader itself would run the
 * program's audit libraries.
 */
#pragma once

#include "model/config.h"
#include "probes/scope.h"
#include "symbols/image.h"

/* Whether the file is ELF, for the program's processor and word size, or ours if that is NULL. */
bool library_suits(const char *path, const struct image *program);
/*
 * The paths of the program's libraries, in the order in which its loader will search them for
 * symbols. The library named extra is loaded too, unless that is NULL.
 */
struct words library_list(const struct image *program, const struct probe_scope *scope,
			  const char *extra);
void library_list_free(struct words *paths);
