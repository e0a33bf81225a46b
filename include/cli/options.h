/* Turns the command line into a struct config. One table feeds both the parser and --help. */
#pragma once

#include "model/config.h"

/*
 * Fills in the config, and checks that the options suit each other. It points into argv, and must
 * be freed even after a failure.
 */
bool options_parse(struct config *config, int argc, char **argv, struct error *error);
void options_free(struct config *config);
/* Appends the text of --help. */
void options_help(struct text *out);
