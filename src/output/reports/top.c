/* The busiest calls of each second of the trace. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>

#include "base/units.h"
#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/table.h"

#define ROWS_IN_A_FILE 20
/* The heading, the titles, the rest, the losses, and the line of the cursor. */
#define OTHER_LINES 5
#define CLEAR_SCREEN "\033[H\033[J"

struct activity_key {
	const char *name;
	struct process_key process;
	int32_t zero; /* in place of padding, which would be compared too */
};

struct activity {
	struct table_row row;
	uint64_t calls;
	uint64_t errors;
	uint64_t total_ns;
	uint64_t max_ns;
};

struct top {
	struct report report;
	struct table activities;
	uint64_t origin; /* on a tick, so that every second ends on one */
	uint64_t second;
	uint64_t calls;
	uint64_t errors;
};

static void on_leave(struct sink *sink, const struct call *call)
{
	struct top *top = (struct top *)sink;
	struct activity_key key = {.name = call->name};

	if (!call_counts(call))
		return;
	process_key_set(&key.process, call->task);
	struct activity *activity =
		table_row(&top->activities, sizeof(*activity), &key, sizeof(key));

	activity->calls++;
	activity->errors += call->error != 0;
	activity->total_ns += call_duration(call);
	activity->max_ns = MAX(activity->max_ns, call_duration(call));
	top->calls++;
	top->errors += call->error != 0;
}

static int by_calls(const void *left, const void *right, const void *context)
{
	const struct activity *a = left;
	const struct activity *b = right;

	(void)context;
	return a->calls == b->calls ? descending(a->total_ns, b->total_ns)
				    : descending(a->calls, b->calls);
}

static bool owns_screen(const struct top *top)
{
	return top->report.output->terminal && !top->report.output->divert;
}

static size_t row_limit(const struct top *top)
{
	struct winsize size;

	if (!owns_screen(top) || ioctl(top->report.output->fd, TIOCGWINSZ, &size) || !size.ws_row)
		return ROWS_IN_A_FILE;
	return size.ws_row > OTHER_LINES ? size.ws_row - OTHER_LINES : 1;
}

static void put_activities(const struct top *top, struct text *out)
{
	void **rows = table_sorted(&top->activities, by_calls, NULL);
	size_t limit = report_rows(&top->report, row_limit(top));
	struct grid grid;

	grid_init(&grid, "   calls|errors|   time|    max|    pid|<command|<name");
	for (size_t i = 0; rows[i] && i < limit; i++) {
		const struct activity *activity = rows[i];
		const struct activity_key *key = activity->row.key;

		grid_number(&grid, activity->calls);
		grid_number(&grid, activity->errors);
		grid_duration(&grid, activity->total_ns);
		grid_duration(&grid, activity->max_ns);
		text_int(grid_cell(&grid), key->process.pid);
		grid_name(&grid, key->process.comm);
		text_put(grid_cell(&grid), key->name);
	}
	grid_finish(&grid, out);
	grid_put_rest(out, top->activities.count, limit);
	free(rows);
}

/* Shows the second that has ended, and forgets it. */
static void show(struct top *top)
{
	struct text *out = &top->report.output->text;

	if (owns_screen(top))
		text_put(out, CLEAR_SCREEN);
	text_printf(out, "second %" PRIu64 ": %" PRIu64 " calls, %" PRIu64 " errors\n",
		    top->second + 1, top->calls, top->errors);
	put_activities(top, out);
	report_loss_line(&top->report, out);
	if (!owns_screen(top))
		text_char(out, '\n');
	output_flush(top->report.output);
	table_free(&top->activities);
	top->calls = 0;
	top->errors = 0;
	top->report.lost_records = top->report.lost_samples = 0;
	top->report.missed_returns = 0;
	top->report.lost_uncounted = false;
}

static bool has_news(const struct top *top)
{
	return top->calls || report_has_losses(&top->report);
}

/* A file gets no table for an idle second, so it does not depend on which ticks came. */
static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	struct top *top = (struct top *)sink;

	(void)start;
	if (has_news(top))
		show(top);
	top->origin = time - time % SINK_TICK_NS;
	top->second = 0;
}

static void on_tick(struct sink *sink, uint64_t time)
{
	struct top *top = (struct top *)sink;
	uint64_t second = time > top->origin ? (time - top->origin) / NS_PER_SEC : 0;

	if (second <= top->second)
		return;
	if (has_news(top) || owns_screen(top))
		show(top);
	top->second = second;
}

static void on_finish(struct sink *sink, uint64_t time)
{
	(void)time;
	if (has_news((struct top *)sink))
		show((struct top *)sink);
}

static void on_destroy(struct sink *sink)
{
	table_free(&((struct top *)sink)->activities);
	free(sink);
}

struct sink *top_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.leave = on_leave,
		.lost = report_lost,
		.tick = on_tick,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct top), &ops, config, output);
}
