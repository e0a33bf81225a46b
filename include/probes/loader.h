/* What a command that has not started yet will run and load. */
#pragma once

#include "probes/scope.h"

/* The value of a variable in the command's environment, or NULL. */
const char *loader_setting(const struct probe_scope *scope, const char *name);
/*
 * The path of the program that runs the command, for the caller to free. For a script that is its
 * interpreter, also if env finds it.
 */
char *loader_program(const struct probe_scope *scope);
/* Whether a target has a setting that may make it pick other IFUNCs than systrail's own process. */
bool loader_is_tuned(const struct probe_scope *scope);
