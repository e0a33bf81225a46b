/* Percentiles and a histogram for each call. */
#include <fnmatch.h>
#include <stdlib.h>

#include "base/nearest.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"
#include "output/reports/tally.h"
#include "output/statistics.h"

static int by_total_time(const void *left, const void *right, const void *context)
{
	(void)context;
	return descending(((const struct tally *)left)->total_ns,
			  ((const struct tally *)right)->total_ns);
}

static void put_name(const struct tally *tally, struct text *out)
{
	text_put(out, tally->name);
	if (tally->group == GROUP_SYSCALLS_32)
		text_put(out, " (32-bit)");
}

static void put_row(struct grid *grid, const struct tally *tally, bool own_time)
{
	const struct histogram *durations = &tally->durations;
	const uint64_t times[] = {tally->total_ns,
				  tally->own_ns,
				  durations->min,
				  histogram_percentile(durations, 50),
				  histogram_percentile(durations, 99),
				  durations->max};

	grid_number(grid, tally->calls);
	for (size_t i = 0; i < sizeof(times) / sizeof(times[0]); i++) {
		if (i == 1 && !own_time)
			continue;
		if (durations->count)
			grid_duration(grid, times[i]);
		else
			text_char(grid_cell(grid), '-');
	}
	put_name(tally, grid_cell(grid));
}

static void put_tallies(void *const *rows, size_t limit, struct text *out)
{
	bool own_time = false;
	struct grid grid;

	for (size_t i = 0; rows[i]; i++)
		own_time |= ((const struct tally *)rows[i])->group == GROUP_PROBES;
	grid_init(&grid, own_time ? "calls|total|own|min|median|p99|max|<name"
				  : "calls|total|min|median|p99|max|<name");
	for (size_t i = 0; rows[i]; i++)
		put_row(&grid, rows[i], own_time);
	grid_finish_within(&grid, limit, out);
	for (size_t i = 0; rows[i] && i < limit; i++) {
		const struct tally *tally = rows[i];

		if (!tally->durations.count)
			continue;
		text_char(out, '\n');
		put_name(tally, out);
		text_char(out, '\n');
		histogram_draw(&tally->durations, out);
	}
}

bool statistics_histogram(const struct sink *sink, const char *glob, struct text *out,
			  struct error *error)
{
	const struct statistics *statistics = (const struct statistics *)sink;
	void **rows = table_sorted(&statistics->tallies, by_total_time, NULL);
	struct nearest nearest;
	size_t kept = 0;

	nearest_init(&nearest, glob);
	for (size_t i = 0; rows[i]; i++) {
		const char *name = ((const struct tally *)rows[i])->name;

		nearest_offer(&nearest, name);
		if (!strcmp(glob, name) || !fnmatch(glob, name, 0))
			rows[kept++] = rows[i];
	}
	rows[kept] = NULL;
	if (kept) {
		put_tallies(rows, report_rows(&statistics->report, SIZE_MAX), out);
		report_loss_line(&statistics->report, out);
	}
	free(rows);
	return kept || fail(error, "no call of '%s' has ended yet%s", glob, nearest_hint(&nearest));
}

static void render(const struct sink *sink, struct text *out)
{
	struct error error;

	if (statistics_histogram(sink, "*", out, &error))
		return;
	text_put(out, "No call ended.\n");
	report_loss_line((const struct report *)sink, out);
}

struct sink *latency_create(const struct config *config, struct output *output)
{
	return statistics_sink(config, output, render);
}
