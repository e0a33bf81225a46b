/* What scrolls above the prompt: replies, the launched command's output, and the trace. */
#pragma once

#include "prompt/editor.h"
#include "prompt/escape_filter.h"

/* The most that one unfinished line takes up. */
#define SCREEN_OPEN_ROWS 3U

/* Starts as all zeros but for the terminal. */
struct screen {
	struct terminal *terminal;
	struct line_queue replies;
	struct line_queue command;
	struct line_queue trace;
	struct escape_filter filter;
	bool paused;

	/* The rows above the prompt that show unfinished lines. */
	unsigned open_rows;
	unsigned open_widths[2 * SCREEN_OPEN_ROWS];
	bool changed; /* they need drawing again */

	uint64_t behind_since; /* 0 while the screen keeps up with the trace */
	bool flooded;
	uint64_t sampled_at;
};

void screen_free(struct screen *screen);
void screen_add_reply(struct screen *screen, const char *bytes, size_t size);
void screen_add_trace(struct screen *screen, const char *bytes, size_t size);
/* The command waits for a slow screen, as it would without us, so ask before reading from it. */
bool screen_wants_command(const struct screen *screen);
void screen_add_command(struct screen *screen, const char *bytes, size_t size);
void screen_set_paused(struct screen *screen, bool paused);

/* When screen_draw() will next have work; 0 if there is nothing to show. */
uint64_t screen_due(const struct screen *screen);
void screen_draw(struct screen *screen);
/* Erases the prompt and the unfinished lines above it. editor_show() puts the prompt back. */
void screen_erase(struct screen *screen);
/* Draws the prompt again after the size of the terminal has changed. */
void screen_resize(struct screen *screen, const struct editor *editor);
/* Shows all that waits, as fast as the terminal takes it, and leaves no prompt behind. */
void screen_finish(struct screen *screen);
