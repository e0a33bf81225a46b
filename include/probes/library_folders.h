/* The folders and the cache in which the system's loader looks for a library. */
#pragma once

#include "model/config.h"
#include "symbols/image.h"

/*
 * The subfolders with builds for newer processors that this one can run, best first, each with a
 * slash at its end, and then "". The list ends with NULL. tunables is GLIBC_TUNABLES, or NULL.
 */
const char *const *library_variants(const struct image *program, const char *tunables);
/* Appends the paths that the contents of ld.so.cache give for a name, for the caller to free. */
void library_cache_find(const struct text *cache, const char *name, struct words *paths);
