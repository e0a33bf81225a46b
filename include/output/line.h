/* The parts of a line of the text output. output/text.c decides which are written, and when. */
#pragma once

#include "model/config.h"
#include "model/sink.h"

enum pid_prefix {
	PREFIX_NONE,
	PREFIX_BARE,	  /* 812   read(... */
	PREFIX_BRACKETED, /* [pid   812] read(... */
};

struct line_format {
	const struct text_config *config;
	struct style style;
	enum pid_prefix prefix;
	bool color;
	bool numbers_notices; /* as strace does under -n, with the last call */
	bool sees_all_calls;
	struct note_clock clock;
	uint64_t previous_time; /* of the line before, for -r */
};

/* A line being written. */
struct line {
	struct text *out;
	struct line_format *format;
	size_t origin; /* out->len less this is the column; it may wrap below 0 */
};

/* A line that goes on at the end of out, which is at this column of it. */
static inline struct line line_at(struct text *out, struct line_format *format, size_t column)
{
	return (struct line){out, format, out->len - column};
}

/* How wide the line is so far, colour codes aside. */
static inline size_t line_column(const struct line *line)
{
	return line->out->len - line->origin;
}

/* The lead, the indent and "name(". */
void line_open(struct line *line, const struct call *call, uint32_t depth);
/* The lead, the indent and "<... name resumed>", or "} name" for a probe's block. */
void line_resume(struct line *line, const struct call *call, uint32_t depth);
/* What follows the closing parenthesis of a call that has ended, through the newline. */
void line_finish(struct line *line, const struct call *call);
/* The call's stack, a line a frame. */
void line_frames(struct line *line, const struct call *call);

/* Whole lines. */
void line_signal(struct line *line, const struct signal_event *event);
/* Says that this call is of another ABI than its thread's last. */
void line_mode(struct line *line, const struct call *call);
void line_stopped(struct line *line, const struct signal_event *event);
void line_task_end(struct line *line, const struct task_event *event);
void line_lost(struct line *line, const struct lost_event *event);
