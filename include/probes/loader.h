/* What a command that has not started yet will run and load. */
#pragma once

#include "model/config.h"
#include "probes/scope.h"
#include "symbols/image.h"

/* The value of a variable in the command's environment, or NULL. */
const char *loader_setting(const struct probe_scope *scope, const char *name);
/*
 * The path of the program that runs the command, for the caller to free. For a script that is its
 * interpreter, also if env finds it.
 */
char *loader_program(const struct probe_scope *scope);
/*
 * Asks the program's own loader for the paths of its libraries, in the order in which it searches
 * them for symbols. It is told to load the library named extra too, unless that is NULL. No code of
 * the program runs. The list is empty if the loader is not one of the system's.
 */
struct words loader_list(const struct image *program, const struct probe_scope *scope,
			 const char *extra);
void loader_list_free(struct words *paths);
/* Whether a target has a setting that may make it pick other IFUNCs than systrail's own process. */
bool loader_is_tuned(const struct probe_scope *scope);
