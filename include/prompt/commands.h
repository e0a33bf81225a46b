/* The prompt's commands. One table gives their parsing, their help and their completion. */
#pragma once

#include "prompt/actions.h"
#include "prompt/offers.h"

struct prompt_command {
	const char *name;
	const char *usage; /* its argument: empty for none, in brackets if it may be left out */
	const char *summary;
	const char *details;
	command_action *run;
	command_offer *complete; /* NULL if Tab has nothing to offer */
};

/*
 * Splits a line, in place, into its command and its argument. Fails for an unknown command, or for
 * an argument that is missing or unwanted. A blank line or a comment gives true with *command NULL.
 */
bool command_parse(char *line, const struct prompt_command **command, const char **argument,
		   struct error *error);
/* Parses a line and carries it out. The answer is appended to dialogue->reply. */
bool command_run(struct dialogue *dialogue, const char *line, struct error *error);
/* Adds to out what Tab could put at the end of the line, which is where the cursor is. */
void command_complete(const struct controls *controls, const char *line, struct completions *out);
