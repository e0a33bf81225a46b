/*
 * A call is written when it ends, as one line, unless something else must be written first or it
 * has been open for a while. Then its first half goes out. If that half lacks inputs that may yet
 * come, it leaves a hole for them, and later lines queue behind the hole, so they stay in order.
 */
#include "output/text.h"
#include "output/style_notes.h"
#include "output/time_of_day.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/units.h"
#include "output/line.h"
#include "output/path_filter.h"

#define SHOW_AFTER_NS (20 * NS_PER_MS)
#define HOLE_LIFETIME_NS (60 * NS_PER_MS)
#define UNFINISHED " <unfinished ...>\n"

struct hole {
	struct hole *next;
	const struct call *call; /* NULL once it is filled */
	size_t column;
	struct text fill;
	struct text after;
};

/* How much of an open call has been written. */
struct written {
	struct hole *hole;
	int32_t new_tid; /* that an exec has given its thread while its line was the last; or 0 */
	uint16_t next_arg;
	bool first_half;
	bool frames;
};

struct text_sink {
	struct sink sink;
	const struct config *config;
	struct output *output;
	struct line_format format;
	struct text_config layout; /* as the prompt has changed it */
	bool shows_samples;	   /* those that the prompt starts would flood the screen */
	size_t tasks;
	bool follows;
	bool tells_modes;
	struct map narrow;	  /* the threads whose last call was of 32 bits, by serial */
	struct text_calls *calls; /* own_calls, unless they are shared */
	struct text_calls own_calls;

	const struct call *pending; /* has begun, and nothing of it is written */
	const struct call *open;    /* the last line is its first half, and has no newline yet */
	size_t open_column;
	struct hole *first_hole;
	struct hole *last_hole;
	struct hole *spare_holes;
	struct text *tail; /* where new lines go: the output, or behind the last hole */
	struct text scratch;
	struct text
		held; /* lines of io_uring's operations, which wait for the end of the open one */
	uint64_t held_since;
};

static struct line new_line(struct text_sink *text)
{
	return line_at(text->tail, &text->format, 0);
}

static struct written *written(struct text_sink *text, const struct call *call)
{
	return call_table_item(&text->calls->written, call, sizeof(struct written));
}

static uint32_t depth_of(struct text_sink *text, const struct call *call)
{
	return levels_depth(&text->calls->levels, call);
}

static void put_arguments(struct text_sink *text, struct text *out, const struct call *call)
{
	uint16_t *next = &written(text, call)->next_arg;

	*next = (uint16_t)call->printer->arguments(out, call, *next, &text->format.style);
}

/* Writes the inputs that are missing so far as they stand, even if the call has just ended. */
static void put_inputs(struct text_sink *text, struct text *out, const struct call *call)
{
	struct call as_if_open = *call;

	as_if_open.end = CALL_OPEN;
	as_if_open.settled = true;
	put_arguments(text, out, &as_if_open);
}

static bool lacks_inputs(struct text_sink *text, const struct call *call)
{
	uint16_t next = written(text, call)->next_arg;

	text->scratch.len = 0;
	put_inputs(text, &text->scratch, call);
	written(text, call)->next_arg = next;
	return text->scratch.len;
}

static bool has_more_arguments(struct text_sink *text, const struct call *call)
{
	text->scratch.len = 0;
	call->printer->arguments(&text->scratch, call, written(text, call)->next_arg,
				 &text->format.style);
	return text->scratch.len;
}

static void put_frames(struct text_sink *text, struct line *line, const struct call *call)
{
	if ((call->frame_count || call->frames_broken) && !written(text, call)->frames) {
		written(text, call)->frames = true;
		line_frames(line, call);
	}
}

/* The rest of a line that has been written up to its next argument. */
static void put_rest(struct text_sink *text, struct line *line, const struct call *call)
{
	bool half = call->end == CALL_LOST || call->end == CALL_DETACHED;

	if (call->kind == CALL_SYSCALL && !call->uring && (half || call->end == CALL_NO_RETURN)) {
		put_inputs(text, line->out, call);
		if (half)
			text_put(line->out,
				 call->end == CALL_LOST ? UNFINISHED : " <detached ...>\n");
		else if (has_more_arguments(text, call))
			text_put(line->out, " <unfinished ...>");
	} else {
		half = false;
		put_arguments(text, line->out, call);
	}
	if (!half) {
		text_char(line->out, ')');
		line_finish(line, call);
	}
	put_frames(text, line, call);
}

static void dig_hole(struct text_sink *text, const struct call *call, size_t column)
{
	struct hole *hole = text->spare_holes ? text->spare_holes : xcalloc(1, sizeof(*hole));

	text->spare_holes = hole->next;
	hole->next = NULL;
	hole->call = call;
	hole->column = column;
	written(text, call)->hole = hole;
	*(text->first_hole ? &text->last_hole->next : &text->first_hole) = hole;
	text->last_hole = hole;
	text->tail = &hole->after;
}

static void release_filled_holes(struct text_sink *text)
{
	struct text *out = &text->output->text;

	while (text->first_hole && !text->first_hole->call) {
		struct hole *hole = text->first_hole;

		text_add(out, hole->fill.data, hole->fill.len);
		text_add(out, hole->after.data, hole->after.len);
		hole->fill.len = hole->after.len = 0;
		/* Any of the holes may have a long wait behind it once; they need not all stay big.
		 */
		if (hole->after.capacity > OUTPUT_BATCH)
			text_free(&hole->after);
		text->first_hole = hole->next;
		hole->next = text->spare_holes;
		text->spare_holes = hole;
		output_commit(text->output);
	}
	if (!text->first_hole)
		text->tail = out;
}

/* Ends a first half: a syscall as unfinished, a probe as the start of a block. */
static void end_half(struct text_sink *text, struct line *line, const struct call *call)
{
	put_inputs(text, line->out, call);
	if (written(text, call)->new_tid)
		text_printf(line->out, " <pid changed to %d ...>\n", written(text, call)->new_tid);
	else
		text_put(line->out, call->kind == CALL_SYSCALL ? UNFINISHED : ") {\n");
	if (call->kind != CALL_SYSCALL || call->found_blocked)
		put_frames(text, line, call);
}

/* A probe that has ended with nothing inside it still becomes one line. */
static void fill_hole(struct text_sink *text, const struct call *call, bool whole)
{
	struct hole *hole = written(text, call)->hole;
	struct line line = line_at(&hole->fill, &text->format, hole->column);

	if (whole)
		put_rest(text, &line, call);
	else
		end_half(text, &line, call);
	hole->call = NULL;
	written(text, call)->hole = NULL;
}

static void open_pending(struct text_sink *text)
{
	struct line line = new_line(text);
	const struct call *call = text->pending;

	line_open(&line, call, depth_of(text, call));
	put_arguments(text, line.out, call);
	written(text, call)->first_half = true;
	text->pending = NULL;
	text->open = call;
	text->open_column = line_column(&line);
}

static void release_held(struct text_sink *text)
{
	if (text->held.len)
		text_add(text->tail, text->held.data, text->held.len);
	text->held.len = 0;
}

static void end_open_line(struct text_sink *text)
{
	const struct call *call = text->open;
	struct line line = line_at(text->tail, &text->format, text->open_column);

	text->open = NULL;
	if (call->kind != CALL_SYSCALL || lacks_inputs(text, call))
		dig_hole(text, call, text->open_column);
	else
		end_half(text, &line, call);
	release_held(text);
}

/* Makes way for a new line. */
static void interrupt(struct text_sink *text)
{
	if (text->pending)
		open_pending(text);
	if (text->open)
		end_open_line(text);
}

/* This call is about to be written inside another, so if that is a probe it becomes a block. */
static void open_outer_block(struct text_sink *text, const struct call *call)
{
	const struct call *outer = levels_outer(&text->calls->levels, call);

	if (outer && written(text, outer)->hole && outer->kind != CALL_SYSCALL) {
		fill_hole(text, outer, false);
		release_filled_holes(text);
	}
}

static bool is_syscall_beside(const struct call *other, const struct call *call)
{
	return other && other->kind == CALL_SYSCALL && other->task == call->task;
}

/*
 * An operation of io_uring goes before or after the syscall that its thread is in, which so stays
 * one line. Many of one name can be open, so a second half says all again.
 */
static void put_operation(struct text_sink *text, const struct call *call)
{
	bool waits = is_syscall_beside(text->open, call);
	bool resumes = written(text, call)->first_half;

	if (!waits && !is_syscall_beside(text->pending, call))
		interrupt(text);
	if (!text->held.len)
		text->held_since = call->finish;
	struct line line = line_at(waits ? &text->held : text->tail, &text->format, 0);

	(resumes ? line_resume : line_open)(&line, call, 0);
	if (call->end == CALL_OPEN)
		end_half(text, &line, call);
	else
		put_rest(text, &line, call);
	*written(text, call) = (struct written){.first_half = call->end == CALL_OPEN};
	output_commit(text->output);
}

/* Returns whether that is a change. */
static bool note_mode(struct text_sink *text, const struct task *task, enum abi abi)
{
	bool was_narrow = map_remove(&text->narrow, task->serial);

	if (abi != host_arch.native)
		map_put(&text->narrow, task->serial, text);
	return was_narrow != (abi != host_arch.native);
}

static void on_enter(struct sink *sink, const struct call *call)
{
	struct text_sink *text = (struct text_sink *)sink;

	if (call->uring) {
		put_operation(text, call);
		return;
	}
	if (text->pending || text->open)
		interrupt(text);
	if (text->tells_modes && call->kind == CALL_SYSCALL &&
	    note_mode(text, call->task, call->abi)) {
		struct line line = new_line(text);

		line_mode(&line, call);
	}
	if (call->parent)
		open_outer_block(text, call);
	levels_enter(&text->calls->levels, call);
	text->pending = call;
}

static void put_second_half(struct text_sink *text, const struct call *call)
{
	/* The first half has said all that is known of such a syscall. */
	if (call->kind == CALL_SYSCALL && (call->end == CALL_LOST || call->end == CALL_DETACHED))
		return;
	interrupt(text);
	struct line line = new_line(text);

	line_resume(&line, call, depth_of(text, call));
	if (call->kind != CALL_SYSCALL && has_more_arguments(text, call))
		text_printf(line.out, "(%s)",
			    text_string(&text->scratch) +
				    strspn(text_string(&text->scratch), ", "));
	if (call->kind != CALL_SYSCALL || call->entry_lost) {
		if (call->entry_lost)
			text_char(line.out, ')');
		line_finish(&line, call);
		put_frames(text, &line, call);
	} else {
		put_rest(text, &line, call);
	}
}

static void on_leave(struct sink *sink, const struct call *call)
{
	struct text_sink *text = (struct text_sink *)sink;
	bool has_hole = written(text, call)->hole;
	bool whole = has_hole && call->kind != CALL_SYSCALL;

	if (call->uring) {
		put_operation(text, call);
		return;
	}
	if (has_hole) {
		fill_hole(text, call, whole);
		release_filled_holes(text);
	}
	if (text->open == call) {
		struct line line = line_at(text->tail, &text->format, text->open_column);

		text->open = NULL;
		put_rest(text, &line, call);
		release_held(text);
	} else if (written(text, call)->first_half || call->entry_lost) {
		if (!whole)
			put_second_half(text, call);
	} else {
		if (text->pending != call) {
			interrupt(text);
			open_outer_block(text, call);
		}
		struct line line = new_line(text);

		text->pending = NULL;
		line_open(&line, call, depth_of(text, call));
		put_rest(text, &line, call);
	}
	*written(text, call) = (struct written){0};
	levels_leave(&text->calls->levels, call);
	output_commit(text->output);
}

static bool waited_enough(const struct call *call, uint64_t time)
{
	return call->settled || call->start + HOLE_LIFETIME_NS <= time;
}

static void on_tick(struct sink *sink, uint64_t time)
{
	struct text_sink *text = (struct text_sink *)sink;

	if (text->pending && text->pending->start + SHOW_AFTER_NS <= time)
		open_pending(text);
	if (text->open && waited_enough(text->open, time)) {
		struct line line = line_at(text->tail, &text->format, text->open_column);

		put_inputs(text, line.out, text->open);
		text->open_column = line_column(&line);
	}
	/* Its stack tells where a program hangs, so it cannot wait for the end of the call. */
	if (text->open && (text->open->found_blocked ||
			   (text->held.len && text->held_since + SHOW_AFTER_NS <= time)))
		end_open_line(text);
	for (struct hole *hole = text->first_hole; hole; hole = hole->next)
		if (hole->call && waited_enough(hole->call, time))
			fill_hole(text, hole->call, false);
	release_filled_holes(text);
}

static void on_signal(struct sink *sink, const struct signal_event *event)
{
	struct text_sink *text = (struct text_sink *)sink;

	interrupt(text);
	struct line line = new_line(text);

	line_signal(&line, event);
	output_commit(text->output);
}

static void on_stop(struct sink *sink, const struct signal_event *event)
{
	struct text_sink *text = (struct text_sink *)sink;

	interrupt(text);
	struct line line = new_line(text);

	line_stopped(&line, event);
}

static void on_lost(struct sink *sink, const struct lost_event *event)
{
	struct text_sink *text = (struct text_sink *)sink;

	interrupt(text);
	struct line line = new_line(text);

	line_lost(&line, event);
}

/* As strace has it: in a file whenever there may be several threads, on stderr while there are. */
static void choose_prefix(struct text_sink *text)
{
	if (text->config->text.always_pid)
		text->format.prefix = PREFIX_BARE;
	else if (text->config->text.separate_files)
		text->format.prefix = PREFIX_NONE;
	else if (text->config->output)
		text->format.prefix =
			text->follows || text->tasks > 1 ? PREFIX_BARE : text->format.prefix;
	else
		text->format.prefix = text->tasks > 1 ? PREFIX_BRACKETED : PREFIX_NONE;
}

/* An exec from a thread goes on under its leader's id. */
static void end_line_of_exec(struct text_sink *text, const struct task_event *event)
{
	const struct call *last = text->pending ? text->pending : text->open;

	if (!last || last->kind != CALL_SYSCALL || last->task->tid != event->other)
		return;
	written(text, last)->new_tid = event->task->tid;
	interrupt(text);
}

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct text_sink *text = (struct text_sink *)sink;
	bool ends = event->change == TASK_EXITED || event->change == TASK_SUPERSEDED;

	/* The clone began before there was a second thread to tell it from. */
	if (event->change == TASK_BORN && text->tasks == 1 && text->pending)
		open_pending(text);
	if (event->change == TASK_FOUND || event->change == TASK_BORN)
		text->tasks++;
	choose_prefix(text);
	if (event->change == TASK_SUPERSEDED)
		end_line_of_exec(text, event);
	if (ends && !event->quiet) {
		interrupt(text);
		struct line line = new_line(text);

		line_task_end(&line, event);
		output_commit(text->output);
	}
	if (text->tells_modes && (ends || event->change == TASK_BORN))
		note_mode(text, event->task, ends ? host_arch.native : event->task->abi);
	if (ends || event->change == TASK_DETACHED)
		text->tasks--;
	choose_prefix(text);
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	struct text_sink *text = (struct text_sink *)sink;

	(void)time;
	text->format.clock = time_of_day_start(start);
	text->format.style.utc_offset_s = start->utc_offset_s;
	text->follows = start->flags & (START_FOLLOW | START_ALL);
	text->shows_samples = start->flags & START_SAMPLES;
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	const struct text_sink *text = (struct text_sink *)sink;

	if (text->shows_samples || (text->config->output && !text->output->divert))
		on_leave(sink, sample);
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct line_format *format = &((struct text_sink *)sink)->format;

	style_take_note(&format->style, type, payload, size);
	timestamps_take_note(&((struct text_sink *)sink)->layout, type, payload, size);
	time_of_day_take_note(&format->clock, type, payload, size);
}

static void destroy(struct sink *sink)
{
	struct text_sink *text = (struct text_sink *)sink;

	/* Under -ff, the execve of a thread that takes its leader's id is still open here. */
	interrupt(text);
	on_tick(sink, UINT64_MAX);
	while (text->spare_holes) {
		struct hole *hole = text->spare_holes;

		text->spare_holes = hole->next;
		text_free(&hole->fill);
		text_free(&hole->after);
		free(hole);
	}
	text_calls_free(&text->own_calls);
	text_free(&text->scratch);
	text_free(&text->held);
	map_free(&text->narrow, NULL);
	free(text);
}

void text_calls_free(struct text_calls *calls)
{
	call_table_free(&calls->written);
	levels_free(&calls->levels);
}

struct sink *text_sink_create(const struct config *config, struct output *output,
			      struct text_calls *shared)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.enter = on_enter,
		.leave = on_leave,
		.sample = on_sample,
		.signal = on_signal,
		.stop = on_stop,
		.task = on_task,
		.lost = on_lost,
		.note = on_note,
		.tick = on_tick,
		.destroy = destroy,
	};
	struct text_sink *text = xcalloc(1, sizeof(*text));

	text->sink.ops = &ops;
	text->config = config;
	text->calls = shared ? shared : &text->own_calls;
	text->output = output;
	text->tail = &output->text;
	text->layout = config->text;
	text->format =
		(struct line_format){.config = &text->layout,
				     .style = config->style,
				     .color = output->color,
				     .numbers_notices = config->as_strace && config->text.numbers,
				     .sees_all_calls = !filter_hides_calls(&config->filter)};
	text->tells_modes = config->as_strace && !(config->filter.quiet & QUIET_PERSONALITY);
	return &text->sink;
}
