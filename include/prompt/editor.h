/* The line being typed: readline, reading from and drawing into a terminal's buffers. */
#pragma once

#include <stdio.h>

#include "prompt/controls.h"
#include "prompt/terminal.h"

enum editor_result {
	EDITOR_TYPING,
	EDITOR_LINE, /* line holds what was entered */
	EDITOR_END,  /* Ctrl-D on an empty line */
};

struct editor {
	struct terminal *terminal;
	const struct controls *controls;
	struct text line;
	struct text choices; /* lines that list completions, for the caller to show and clear */
	enum editor_result result;
	int key;
	char *history_path;
	FILE *stream;
};

/* Readline's state is global, so only one may be open, and it must not move. */
void editor_open(struct editor *editor, struct terminal *terminal, const struct controls *controls);
void editor_close(struct editor *editor);

enum editor_result editor_feed(struct editor *editor, int key);
/* Drops the line, as Ctrl-C does in a shell. Returns whether anything had been typed. */
bool editor_cancel(struct editor *editor);

/* Erases the line, leaving the cursor where it began; and draws it again from the cursor. */
void editor_hide(void);
void editor_show(void);
/* As editor_hide(), once the terminal has wrapped the line anew for its new size. */
void editor_hide_resized(const struct editor *editor);
