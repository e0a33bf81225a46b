/*
 * What scrolls above the prompt: replies, the launched command's output, and the trace. Each has
 * its own queue. A trace that comes faster than the terminal can show it is sampled.
 */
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
/* Queues systrail's own lines, which are shown first and even during a pause. */
void screen_add_reply(struct screen *screen, const char *bytes, size_t size);
/* Queues bytes of the trace, which must be escaped already. */
void screen_add_trace(struct screen *screen, const char *bytes, size_t size);
/*
 * Whether there is room for more of the command's output. Ask before reading any, so that the
 * command waits for a slow screen as it would without us.
 */
bool screen_wants_command(const struct screen *screen);
/* Queues bytes that the command wrote, less the escapes that would disturb the prompt. */
void screen_add_command(struct screen *screen, const char *bytes, size_t size);
/* While paused, only replies are shown, and the rest waits. */
void screen_set_paused(struct screen *screen, bool paused);

/* The time at which screen_draw() will next have work, or 0 if there is nothing to show. */
uint64_t screen_due(const struct screen *screen);
/* If a frame is due, puts it in the terminal's buffer: new lines, and the prompt below them. */
void screen_draw(struct screen *screen);
/* Erases the prompt and the unfinished lines above it. editor_show() puts the prompt back. */
void screen_erase(struct screen *screen);
/* Draws the prompt again after the size of the terminal has changed. */
void screen_resize(struct screen *screen, const struct editor *editor);
/* Shows all that waits, as fast as the terminal takes it, and leaves no prompt behind. */
void screen_finish(struct screen *screen);
