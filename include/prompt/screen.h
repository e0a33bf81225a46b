/* What scrolls above the prompt: replies, the launched command's output, and the trace. */
#pragma once

#include "prompt/tame.h"
#include "prompt/terminal.h"

/* Starts as all zeros but for the terminal. */
struct screen {
	struct terminal *terminal;
	struct lane replies;
	struct lane command;
	struct lane trace;
	struct tame tame;
	bool paused;

	unsigned open_rows; /* those above the prompt that show unfinished lines */
	bool changed;	    /* they need drawing again */

	uint64_t behind_since; /* 0 while the screen keeps up with the trace */
	bool flooded;
	uint64_t sampled_at;
	uint64_t unseen; /* lines that were counted in place of joining the trace's lane */
};

void screen_free(struct screen *screen);
void screen_add_reply(struct screen *screen, const char *bytes, size_t size);
void screen_add_trace(struct screen *screen, const char *bytes, size_t size);
/* The command waits for a slow screen, as it would without us, so ask before reading from it. */
bool screen_wants_command(const struct screen *screen);
void screen_add_command(struct screen *screen, const char *bytes, size_t size);
void screen_set_paused(struct screen *screen, bool paused);
/* Whether more of the trace would only be skipped. */
bool screen_is_full(const struct screen *screen);

/* When screen_draw() will next have work; 0 if there is nothing to show. */
uint64_t screen_due(const struct screen *screen);
void screen_draw(struct screen *screen);
/* Erases the prompt and the unfinished lines above it. editor_show() puts the prompt back. */
void screen_erase(struct screen *screen);
/* Shows all that waits, as fast as the terminal takes it, and leaves no prompt behind. */
void screen_finish(struct screen *screen);
