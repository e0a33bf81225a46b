#include "prompt/screen.h"

#include <sys/param.h>

#include "base/units.h"

/* A trace that the screen trails by this much for this long is a flood: it shows samples. */
#define BEHIND_BYTES ((size_t)16384)
#define BEHIND_NS (500 * NS_PER_MS)
#define SAMPLE_NS (100 * NS_PER_MS)
#define STUCK_NS (5 * NS_PER_SEC)

void screen_free(struct screen *screen)
{
	text_free(&screen->replies.bytes);
	text_free(&screen->command.bytes);
	text_free(&screen->trace.bytes);
}

void screen_add_reply(struct screen *screen, const char *bytes, size_t size)
{
	escape_filter_add(&(struct escape_filter){0}, &screen->replies, bytes, size);
	line_queue_end_line(&screen->replies);
}

void screen_add_trace(struct screen *screen, const char *bytes, size_t size)
{
	line_queue_add(&screen->trace, bytes, size);
	if (screen->flooded && !screen->paused &&
	    line_queue_waiting(&screen->trace) > 4 * screen->terminal->pace.window)
		line_queue_keep_newest(&screen->trace, 2 * screen->terminal->pace.window, SIZE_MAX);
	line_queue_bound(&screen->trace);
	screen->changed |= !screen->paused;
}

bool screen_wants_command(const struct screen *screen)
{
	return screen->paused ||
	       line_queue_waiting(&screen->command) < screen->terminal->pace.window;
}

void screen_add_command(struct screen *screen, const char *bytes, size_t size)
{
	escape_filter_add(&screen->filter, &screen->command, bytes, size);
	line_queue_bound(&screen->command);
	screen->changed |= !screen->paused;
}

void screen_set_paused(struct screen *screen, bool paused)
{
	if (screen->paused == paused)
		return;
	screen->paused = paused;
	screen->changed = true;
	screen->behind_since = 0;
}

uint64_t screen_due(const struct screen *screen)
{
	uint64_t frame = pace_next_frame(&screen->terminal->pace);

	if (line_queue_has_news(&screen->replies))
		return frame;
	if (screen->paused)
		return screen->changed ? frame : 0;
	if (line_queue_has_news(&screen->command))
		return frame;
	if (screen->flooded)
		return MAX(frame, screen->sampled_at + SAMPLE_NS);
	return screen->changed || line_queue_has_news(&screen->trace) ? frame : 0;
}

/* Leaves so few lines that the count of the skipped ones stays in view. */
static bool take_sample(struct screen *screen, size_t budget, uint64_t now, struct text *out)
{
	if (line_queue_waiting(&screen->trace) <= budget && !screen->trace.skipped)
		return false;
	line_queue_keep_newest(&screen->trace, budget, screen->terminal->size.ws_row / 3U);
	line_queue_take(&screen->trace, budget, out);
	screen->sampled_at = now;
	return true;
}

static void take_trace(struct screen *screen, size_t budget, uint64_t now, struct text *out)
{
	if (screen->flooded && now < screen->sampled_at + SAMPLE_NS)
		return;
	if (screen->flooded || (screen->behind_since && now - screen->behind_since > BEHIND_NS)) {
		screen->behind_since = 0;
		screen->flooded = take_sample(screen, budget, now, out);
		if (screen->flooded)
			return;
	}
	line_queue_take(&screen->trace, budget, out);
	if (line_queue_waiting(&screen->trace) < BEHIND_BYTES)
		screen->behind_since = 0;
	else if (!screen->behind_since)
		screen->behind_since = now;
}

/* A reply goes first and in one piece, so that a table is not mixed with the trace. */
static void take_lines(struct screen *screen, size_t budget, uint64_t now, struct text *out)
{
	if (line_queue_has_news(&screen->replies)) {
		line_queue_take(&screen->replies, budget, out);
		return;
	}
	if (screen->paused)
		return;
	if (line_queue_has_news(&screen->command)) {
		budget /= line_queue_has_news(&screen->trace) ? 2 : 1;
		line_queue_take(&screen->command, budget, out);
		text_put(out, "\33[m");
	}
	take_trace(screen, budget, now, out);
}

static void end_open_row(struct screen *screen, unsigned width)
{
	text_char(&screen->terminal->out, '\n');
	screen->open_widths[screen->open_rows++] = width;
}

/*
 * Draws an unfinished line, such as a blocked call. We break the rows, with the terminal's
 * wrapping off, so that their number is sure whatever the width of the characters.
 */
static void draw_unfinished(struct screen *screen, const struct line_queue *queue)
{
	struct terminal *terminal = screen->terminal;
	unsigned rows_left = MIN(SCREEN_OPEN_ROWS, terminal->size.ws_row / 4U);
	unsigned column = 0;
	bool in_color = false;

	if (!line_queue_unfinished(queue) || line_queue_waiting(queue) || !rows_left)
		return;
	text_put(&terminal->out, "\33[?7l");
	for (size_t i = queue->whole; i < queue->bytes.len; i++) {
		char c = queue->bytes.data[i];
		bool takes_room = !in_color && c != '\33' && (c & 0xc0) != 0x80;

		in_color = c == '\33' || (in_color && c != 'm');
		if (takes_room && column == terminal->size.ws_col) {
			if (!--rows_left)
				break;
			end_open_row(screen, column);
			column = 0;
		}
		column += takes_room;
		text_char(&terminal->out, c);
	}
	text_put(&terminal->out, "\33[m\33[?7h");
	end_open_row(screen, column);
}

static void erase_open_rows(struct screen *screen)
{
	struct terminal *terminal = screen->terminal;

	screen->changed |= screen->open_rows > 0;
	while (screen->open_rows) {
		unsigned width = screen->open_widths[--screen->open_rows];

		terminal_erase_above(terminal, MAX(howmany(width, terminal->size.ws_col), 1));
	}
}

void screen_erase(struct screen *screen)
{
	editor_hide();
	erase_open_rows(screen);
}

void screen_resize(struct screen *screen, const struct editor *editor)
{
	editor_hide_resized(editor);
	erase_open_rows(screen);
	editor_show();
}

void screen_draw(struct screen *screen)
{
	struct terminal *terminal = screen->terminal;
	uint64_t due = screen_due(screen), now = monotonic_ns();

	if (!due || due > now || terminal->out.len)
		return;
	screen_erase(screen);
	take_lines(screen, pace_budget(&terminal->pace, now), now, &terminal->out);
	if (!screen->paused)
		draw_unfinished(screen, &screen->command);
	if (!screen->paused && !screen->flooded)
		draw_unfinished(screen, &screen->trace);
	screen->changed = false;
	editor_show();
	if (pace_count(&terminal->pace, terminal->out.len, now))
		text_put(&terminal->out, PACE_QUESTION);
}

void screen_finish(struct screen *screen)
{
	struct terminal *terminal = screen->terminal;
	uint64_t due;

	screen_set_paused(screen, false);
	line_queue_end_line(&screen->command);
	while (!terminal->gone && (due = screen_due(screen))) {
		if (!terminal->out.len)
			terminal_wait(terminal, due);
		else if (!terminal_wait(terminal, monotonic_ns() + STUCK_NS))
			break;
		screen_draw(screen);
	}
	screen_erase(screen);
	/* The trace's own last words will finish this line. */
	line_queue_copy_unfinished(&screen->trace, &terminal->out);
}
