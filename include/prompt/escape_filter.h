/*
 * Reduces a program's terminal output to lines of text and colour. Other escapes, such as those
 * that move the cursor or set the title, are dropped, so that they cannot disturb the prompt.
 */
#pragma once

#include "prompt/line_queue.h"

/* Longer lines are broken. */
#define ESCAPE_FILTER_LINE_MAX 16384

enum escape_filter_state {
	READING_TEXT,
	READING_ESCAPE,
	READING_SEQUENCE, /* after ESC [ */
	READING_STRING,	  /* a window title or the like */
};

/* Starts as all zeros. */
struct escape_filter {
	enum escape_filter_state state;
	bool returned; /* the next text replaces the unfinished line, as a progress bar wants */
	char parameters[64];
	size_t parameter_count;
};

/* Filters bytes into the queue. An escape may be split between calls. */
void escape_filter_add(struct escape_filter *filter, struct line_queue *queue, const char *bytes,
		       size_t size);
