/* The ways to run: live, from a recording, and to compare two. */
#pragma once

#include "model/config.h"

/* Each prints its own messages, and returns how systrail should end, as a wait status. */
int run_live(const struct config *config);
int run_replay(const struct config *config);
int run_diff(const struct config *config);

/* Writes each line to stderr behind the program's name, with any control byte escaped. */
void run_say(const struct config *config, const char *lines);
/* The same text, for whoever has to write it elsewhere. */
void run_word(struct text *out, const struct config *config, const char *lines);
