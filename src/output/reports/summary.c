/* The table of -c, laid out as strace lays it out. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/units.h"
#include "output/json_value.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/tally.h"
#include "output/statistics.h"

enum column {
	COLUMN_PERCENT,
	COLUMN_TOTAL,
	COLUMN_MIN,
	COLUMN_MAX,
	COLUMN_AVERAGE,
	/* The same four again, as all our times are wall times. */
	COLUMN_WALL_TOTAL,
	COLUMN_WALL_MIN,
	COLUMN_WALL_MAX,
	COLUMN_WALL_AVERAGE,
	COLUMN_CALLS,
	COLUMN_ERRORS,
	COLUMN_NAME,
	COLUMN_NONE, /* only to sort by */
};

#define FIGURE_MAX 32

static const struct {
	const char *title;
	size_t width;
	const char *names[3];
} columns[] = {
	[COLUMN_PERCENT] = {"% time", 6, {"time-percent", "time"}},
	[COLUMN_TOTAL] = {"seconds", 11, {"total-time", "time-total"}},
	[COLUMN_MIN] = {"shortest", 8, {"min-time", "shortest", "time-min"}},
	[COLUMN_MAX] = {"longest", 8, {"max-time", "longest", "time-max"}},
	[COLUMN_AVERAGE] = {"usecs/call", 11, {"avg-time", "time-avg"}},
	[COLUMN_WALL_TOTAL] = {"wall-total", 11, {"wall-total"}},
	[COLUMN_WALL_MIN] = {"wall-min", 8, {"wall-min"}},
	[COLUMN_WALL_MAX] = {"wall-max", 8, {"wall-max"}},
	[COLUMN_WALL_AVERAGE] = {"wall-avg", 11, {"wall-avg"}},
	[COLUMN_CALLS] = {"calls", 9, {"calls", "count"}},
	[COLUMN_ERRORS] = {"errors", 9, {"errors", "error"}},
	[COLUMN_NAME] = {NULL, 16, {"name", "syscall", "syscall-name"}},
	[COLUMN_NONE] = {NULL, 0, {"nothing", "none"}},
};

static const struct {
	const char *title;
	const char *type;
} groups[GROUP_COUNT] = {
	[GROUP_SYSCALLS] = {"syscall", "syscall"}, [GROUP_SYSCALLS_32] = {"syscall", "syscall32"},
	[GROUP_URING] = {"operation", "uring"},	   [GROUP_PROBES] = {"function", "probe"},
	[GROUP_EVENTS] = {"event", "event"},
};

struct layout {
	enum column sort;
	enum column shown[COLUMN_NONE];
	size_t widths[COLUMN_NONE];
	size_t count;
};

/* strace takes "_" for "-" in these names, and either case. */
static bool is_name(const char *name, const char *word, size_t len)
{
	if (!name || strlen(name) != len)
		return false;
	for (size_t i = 0; i < len; i++)
		if (strncasecmp(&name[i], word[i] == '_' ? "-" : &word[i], 1) != 0)
			return false;
	return true;
}

static bool find_column(const char *word, size_t len, enum column *column)
{
	for (*column = 0; *column < COUNT_OF(columns); ++*column)
		for (size_t i = 0; i < COUNT_OF(columns[0].names); i++)
			if (is_name(columns[*column].names[i], word, len))
				return true;
	return false;
}

static bool is_shown(const struct layout *layout, enum column column)
{
	for (size_t i = 0; i < layout->count; i++)
		if (layout->shown[i] == column)
			return true;
	return false;
}

static bool parse_columns(const char *list, struct layout *layout, struct error *error)
{
	for (size_t len; *(list += strspn(list, ", ")); list += len) {
		enum column column;

		len = strcspn(list, ", ");
		if (!find_column(list, len, &column) || column == COLUMN_NONE)
			return fail(
				error,
				"-U has no column '%.*s'; choose from time-percent, total-time, "
				"min-time, max-time, avg-time, wall-total, wall-min, wall-max, "
				"wall-avg, calls, errors and name",
				(int)len, list);
		if (is_shown(layout, column))
			return fail(error, "-U names the column '%.*s' twice; give it once",
				    (int)len, list);
		layout->shown[layout->count++] = column;
	}
	if (!is_shown(layout, COLUMN_NAME))
		layout->shown[layout->count++] = COLUMN_NAME;
	return true;
}

static bool parse_layout(const struct config *config, struct layout *layout, struct error *error)
{
	const char *sort = config->summary_sort ? config->summary_sort : "time";
	const char *list = config->summary_columns;

	*layout = (struct layout){0};
	if (!find_column(sort, strlen(sort), &layout->sort))
		return fail(error,
			    "-S cannot sort by '%s'; choose from time, min-time, max-time, "
			    "avg-time, calls, errors, name and nothing",
			    sort);
	return parse_columns(list ? list : "time,total-time,avg-time,calls,errors", layout, error);
}

bool summary_check(const struct config *config, struct error *error)
{
	struct layout layout;

	return parse_layout(config, &layout, error);
}

static enum column plain(enum column column)
{
	bool is_wall = column >= COLUMN_WALL_TOTAL && column <= COLUMN_WALL_AVERAGE;

	return is_wall ? column - COLUMN_WALL_TOTAL + COLUMN_TOTAL : column;
}

static uint64_t figure(const struct tally *tally, enum column column)
{
	switch (plain(column)) {
	case COLUMN_PERCENT:
	case COLUMN_TOTAL:
		return tally->total_ns;
	case COLUMN_MIN:
		return tally->durations.min;
	case COLUMN_MAX:
		return tally->durations.max;
	case COLUMN_AVERAGE:
		return tally->durations.count ? tally->total_ns / tally->durations.count : 0;
	case COLUMN_CALLS:
		return tally->calls;
	case COLUMN_ERRORS:
		return tally->errors;
	default:
		return 0;
	}
}

static int compare(const void *left, const void *right, const void *context)
{
	const struct tally *a = left;
	const struct tally *b = right;
	enum column sort = ((const struct layout *)context)->sort;

	if (a->group != b->group)
		return descending(b->group, a->group);
	if (sort == COLUMN_NAME)
		return strcmp(a->name, b->name);
	return descending(figure(a, sort), figure(b, sort));
}

/* The text of one cell, in buffer or elsewhere. */
static const char *cell(const struct tally *tally, const struct tally *total, enum column column,
			char buffer[FIGURE_MAX])
{
	uint64_t value = figure(tally, column);

	column = plain(column);
	if (column == COLUMN_NAME)
		return tally->name;
	if (column == COLUMN_ERRORS && !value)
		return "";
	if (column == COLUMN_PERCENT && tally == total)
		return "100.00";
	if (column == COLUMN_PERCENT)
		snprintf(buffer, FIGURE_MAX, "%.2f",
			 100.0 * (double)value / (double)MAX(total->total_ns, 1));
	else if (column <= COLUMN_MAX)
		snprintf(buffer, FIGURE_MAX, "%.6f", (double)value / NS_PER_SEC);
	else
		snprintf(buffer, FIGURE_MAX, "%" PRIu64,
			 column == COLUMN_AVERAGE ? value / NS_PER_US : value);
	return buffer;
}

static void put_cell(const struct layout *layout, size_t index, const char *text, struct text *out)
{
	bool last = index + 1 == layout->count;
	int width = (int)layout->widths[index];

	if (layout->shown[index] == COLUMN_NAME)
		width = last ? 0 : -width;
	text_printf(out, "%*s%c", width, text, last ? '\n' : ' ');
}

static void put_row(const struct layout *layout, const struct tally *tally,
		    const struct tally *total, struct text *out)
{
	char buffer[FIGURE_MAX];

	for (size_t i = 0; i < layout->count; i++)
		put_cell(layout, i, cell(tally, total, layout->shown[i], buffer), out);
}

static void put_rule(const struct layout *layout, struct text *out)
{
	for (size_t i = 0; i < layout->count; i++) {
		text_repeat(out, '-', layout->widths[i]);
		text_char(out, i + 1 == layout->count ? '\n' : ' ');
	}
}

static struct tally add_up(void *const *rows, size_t count)
{
	struct tally total = {.name = "total"};
	struct histogram *all = &total.durations;

	for (size_t i = 0; i < count; i++) {
		const struct tally *tally = rows[i];
		const struct histogram *one = &tally->durations;

		total.calls += tally->calls;
		total.errors += tally->errors;
		total.total_ns += tally->total_ns;
		if (one->count)
			all->min = all->count ? MIN(all->min, one->min) : one->min;
		all->max = MAX(all->max, one->max);
		all->count += one->count;
	}
	return total;
}

static void fit_columns(struct layout *layout, void *const *rows, size_t count,
			const struct tally *total)
{
	char buffer[FIGURE_MAX];

	for (size_t i = 0; i < layout->count; i++) {
		enum column column = layout->shown[i];

		layout->widths[i] = columns[column].width;
		for (size_t row = 0; row <= count; row++) {
			const struct tally *tally = row < count ? rows[row] : total;
			size_t width = strlen(cell(tally, total, column, buffer));

			layout->widths[i] = MAX(layout->widths[i], width);
		}
	}
}

static void put_group(struct layout layout, void *const *rows, size_t count, size_t limit,
		      struct text *out)
{
	enum tally_group group = ((const struct tally *)rows[0])->group;
	struct tally total = add_up(rows, count);

	if (group == GROUP_EVENTS)
		layout = (struct layout){.shown = {COLUMN_CALLS, COLUMN_NAME}, .count = 2};
	fit_columns(&layout, rows, count, &total);
	for (size_t i = 0; i < layout.count; i++) {
		const char *title = group == GROUP_EVENTS ? "hits" : columns[layout.shown[i]].title;

		put_cell(&layout, i, layout.shown[i] == COLUMN_NAME ? groups[group].title : title,
			 out);
	}
	put_rule(&layout, out);
	for (size_t i = 0; i < count && i < limit; i++)
		put_row(&layout, rows[i], &total, out);
	grid_put_rest(out, count, limit);
	put_rule(&layout, out);
	put_row(&layout, &total, &total, out);
}

static void **sorted_tallies(const struct statistics *statistics, struct layout *layout)
{
	struct error error;

	parse_layout(statistics->report.config, layout, &error);
	return table_sorted(&statistics->tallies, compare, layout);
}

void statistics_summary(const struct sink *sink, struct text *out)
{
	const struct statistics *statistics = (const struct statistics *)sink;
	struct layout layout;
	void **rows = sorted_tallies(statistics, &layout);

	for (size_t first = 0, end = 0; rows[first]; first = end) {
		enum tally_group group = ((struct tally *)rows[first])->group;

		while (rows[end] && ((struct tally *)rows[end])->group == group)
			end++;
		if (group == GROUP_SYSCALLS_32)
			text_put(out, "System call usage summary for 32 bit mode:\n");
		else if (first)
			text_char(out, '\n');
		put_group(layout, rows + first, end - first,
			  report_rows(&statistics->report, SIZE_MAX), out);
	}
	free(rows);
	report_loss_line(&statistics->report, out);
}

/* Programs that parse strace's table must find nothing else, so only a person gets the remark. */
static void render_table(const struct sink *sink, struct text *out)
{
	const struct statistics *statistics = (const struct statistics *)sink;
	const struct report *report = &statistics->report;

	statistics_summary(sink, out);
	if (statistics->tallies.count && report->output->terminal && !report->config->as_strace)
		text_put(out, "Times are wall-clock times, from entry to return.\n");
}

static void put_json_tally(const struct tally *tally, struct text *out)
{
	text_printf(out,
		    "{\"type\":\"summary\",\"of\":\"%s\",\"name\":", groups[tally->group].type);
	json_name(out, tally->name);
	text_printf(out, ",\"count\":%" PRIu64 ",\"errors\":%" PRIu64, tally->calls, tally->errors);
	if (tally->durations.count)
		text_printf(out,
			    ",\"total_ns\":%" PRIu64 ",\"min_ns\":%" PRIu64 ",\"max_ns\":%" PRIu64,
			    tally->total_ns, tally->durations.min, tally->durations.max);
	text_put(out, "}\n");
}

static void render_json(const struct sink *sink, struct text *out)
{
	const struct statistics *statistics = (const struct statistics *)sink;
	const struct report *report = &statistics->report;
	struct layout layout;
	void **rows = sorted_tallies(statistics, &layout);

	for (size_t i = 0, first = 0; rows[i]; i++) {
		if (((struct tally *)rows[i])->group != ((struct tally *)rows[first])->group)
			first = i;
		if (i - first < report_rows(report, SIZE_MAX))
			put_json_tally(rows[i], out);
	}
	free(rows);
	report_loss_line(report, out);
}

struct sink *summary_create(const struct config *config, struct output *output)
{
	return statistics_sink(config, output, config->json ? render_json : render_table);
}
