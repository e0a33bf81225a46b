/* The state that the prompt's commands work on, which lasts from one command to the next. */
#pragma once

#include "prompt/controls.h"

struct dialogue {
	struct controls controls;
	struct text reply; /* whole lines, for the caller to show and clear */
	bool paused;
	bool ended; /* no more commands are to be run */
};

/* What separates the words of a command. */
#define PROMPT_BLANKS " \t\r\n\v\f"
