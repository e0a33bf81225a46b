/*
 * The line being typed. Readline edits it, but takes its keys from us and draws into a struct
 * terminal's buffer, so that it never waits.
 */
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

/*
 * Loads the history and draws the prompt. Readline's state is global, so only one editor may be
 * open, and the struct must not move.
 */
void editor_open(struct editor *editor, struct terminal *terminal, const struct controls *controls);
/* Shuts readline down, and frees what the editor holds. */
void editor_close(struct editor *editor);

/* Gives readline one byte that was typed, and says whether that finished the line. */
enum editor_result editor_feed(struct editor *editor, int key);
/* Drops the line, as Ctrl-C does in a shell. Returns whether anything had been typed. */
bool editor_cancel(struct editor *editor);

/* Erases the line from the screen, and leaves the cursor where it began. */
void editor_hide(void);
/* Draws the line again, from the cursor on. */
void editor_show(void);
/* As editor_hide(), once the terminal has wrapped the line anew for its new size. */
void editor_hide_resized(const struct editor *editor);
