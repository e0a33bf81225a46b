/* The prompt's commands. One table gives their parsing, their help and their completion. */
#pragma once

#include "probes/complete.h"
#include "prompt/controls.h"

/* What lasts from one command to the next. */
struct dialogue {
	struct controls controls;
	struct text reply; /* whole lines, for the caller to show and clear */
	bool paused;
	bool ended; /* no more commands are to be run */
};

struct prompt_command {
	const char *name;
	const char *usage; /* its argument: empty for none, in brackets if it may be left out */
	const char *summary;
	const char *details;
	/* The argument has no blanks around it, and is empty if none was given. */
	bool (*run)(struct dialogue *dialogue, const char *argument, struct error *error);
	/* typed is the argument up to the cursor. May be NULL. */
	void (*complete)(const struct controls *controls, const char *typed,
			 struct completions *out);
};

/* In the order of the help, then NULL. */
const struct prompt_command *command_at(size_t index);

/* Splits the line in place. A blank line or a comment gives true with *command NULL. */
bool command_parse(char *line, const struct prompt_command **command, const char **argument,
		   struct error *error);
bool command_run(struct dialogue *dialogue, const char *line, struct error *error);
/* The line ends at the cursor. */
void command_complete(const struct controls *controls, const char *line, struct completions *out);
