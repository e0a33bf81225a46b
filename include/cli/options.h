/* The command line: one table feeds both the parser and --help. */
#pragma once

#include "model/config.h"

/* The config points into argv. It must be freed even after a failure. */
bool options_parse(struct config *config, int argc, char **argv, struct error *error);
void options_free(struct config *config);
void options_help(struct text *out);
