/* Reduces a program's terminal output to lines of text and colour, which cannot hurt the prompt. */
#pragma once

#include "prompt/line_queue.h"

/* Longer lines are broken. */
#define TAME_LINE_MAX 16384

enum tame_state {
	TAME_TEXT,
	TAME_ESCAPE,
	TAME_SEQUENCE, /* after ESC [ */
	TAME_STRING,   /* a window title or the like */
};

/* Starts as all zeros. */
struct tame {
	enum tame_state state;
	bool returned; /* the next text replaces the unfinished line, as a progress bar wants */
	char parameters[64];
	size_t parameter_count;
};

void tame_add(struct tame *tame, struct lane *lane, const char *bytes, size_t size);
