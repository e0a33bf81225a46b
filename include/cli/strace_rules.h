/*
 * The command line under the name strace. A script may depend on what strace refuses, on what it
 * warns of, and on its words for both, so those take the place of systrail's own.
 */
#pragma once

#include "cli/option_table.h"

/* As error->code: the message is to be followed by strace's pointer to -h. */
#define STRACE_SEE_HELP (-1)

/*
 * Words a failure of getopt_long(), which returned code for this word of the command line. row is
 * that of optopt, or NULL. Returns false.
 */
bool strace_reject(int code, const struct option_row *row, const char *word, struct error *error);
/* Rewords the error of the option that has just failed. A refusal keeps its reason. Returns false.
 */
bool strace_reword(const struct parser *parser, struct error *error);
/* Once all is read: checks what goes together, fills in config->warnings, and sets the defaults. */
bool strace_check(const struct parser *parser, struct error *error);
