/* The totals of --counters, from their note. */
#include <stdlib.h>

#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"

/* perf's names. A remark gives the counter in proportion to another. */
static const struct {
	const char *name;
	const char *remark;
	enum counter_id per;
	double scale;
} counters[COUNTER_IDS] = {
	[COUNTER_TASK_CLOCK] = {.name = "task-clock"},
	[COUNTER_CONTEXT_SWITCHES] = {.name = "context-switches"},
	[COUNTER_MIGRATIONS] = {.name = "cpu-migrations"},
	[COUNTER_PAGE_FAULTS] = {.name = "page-faults"},
	[COUNTER_CYCLES] = {"cycles", " GHz", COUNTER_TASK_CLOCK, 1},
	[COUNTER_INSTRUCTIONS] = {"instructions", " per cycle", COUNTER_CYCLES, 1},
	[COUNTER_BRANCHES] = {.name = "branches"},
	[COUNTER_BRANCH_MISSES] = {"branch-misses", "% of branches", COUNTER_BRANCHES, 100},
	[COUNTER_CACHE_REFERENCES] = {.name = "cache-references"},
	[COUNTER_CACHE_MISSES] = {"cache-misses", "% of references", COUNTER_CACHE_REFERENCES, 100},
};

struct totals {
	struct report report;
	struct note_counter readings[COUNTER_IDS];
	bool present[COUNTER_IDS];
	bool noted;
	uint64_t start; /* of the first thread's life in the trace */
	uint64_t end;	/* of the last one's */
};

static void on_task(struct sink *sink, const struct task_event *event)
{
	struct totals *totals = (struct totals *)sink;

	if (!totals->start)
		totals->start = event->time;
	if (event->launch_time)
		totals->start = event->launch_time;
	totals->end = event->time;
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct totals *totals = (struct totals *)sink;
	struct note_counter reading;

	if (type != NOTE_COUNTERS)
		return;
	totals->noted = true;
	for (size_t at = 0; at + sizeof(reading) <= size; at += sizeof(reading)) {
		memcpy(&reading, payload + at, sizeof(reading));
		if (reading.id >= COUNTER_IDS)
			continue;
		totals->readings[reading.id] = reading;
		totals->present[reading.id] = reading.running_ns || !reading.enabled_ns;
	}
}

static bool is_estimate(const struct note_counter *reading)
{
	return reading->running_ns && reading->running_ns < reading->enabled_ns;
}

static uint64_t value_of(const struct note_counter *reading)
{
	if (!is_estimate(reading))
		return reading->value;
	double scaled =
		(double)reading->value * (double)reading->enabled_ns / (double)reading->running_ns;

	return scaled < 0x1p63 ? (uint64_t)scaled : INT64_MAX;
}

static uint64_t elapsed(const struct totals *totals)
{
	return totals->end > totals->start ? totals->end - totals->start : 0;
}

static void put_remark(const struct totals *totals, enum counter_id id, struct text *out)
{
	const struct note_counter *reading = &totals->readings[id];
	uint64_t whole = value_of(&totals->readings[counters[id].per]);
	size_t start = out->len;

	if (id == COUNTER_TASK_CLOCK && elapsed(totals))
		text_printf(out, "%.2f CPUs used",
			    (double)reading->value / (double)elapsed(totals));
	if (counters[id].remark && whole)
		text_printf(out, "%.2f%s",
			    counters[id].scale * (double)value_of(reading) / (double)whole,
			    counters[id].remark);
	if (is_estimate(reading))
		text_printf(out, "%sestimated from %.0f%% of the time",
			    out->len > start ? ", " : "",
			    100.0 * (double)reading->running_ns / (double)reading->enabled_ns);
}

static void put_table(const struct totals *totals, struct text *out)
{
	struct grid grid;

	grid_init(&grid, "total|<counter|<");
	for (enum counter_id id = 0; id < COUNTER_IDS; id++) {
		if (!totals->present[id])
			text_put(grid_cell(&grid), "not available");
		else if (id == COUNTER_TASK_CLOCK)
			grid_duration(&grid, value_of(&totals->readings[id]));
		else
			grid_number(&grid, value_of(&totals->readings[id]));
		text_put(grid_cell(&grid), counters[id].name);
		grid_cell(&grid);
		if (totals->present[id])
			put_remark(totals, id, &grid.text);
	}
	grid_duration(&grid, elapsed(totals));
	text_put(grid_cell(&grid), "elapsed");
	grid_cell(&grid);
	text_char(out, '\n');
	grid_finish(&grid, out);
}

static void put_json(const struct totals *totals, struct text *out)
{
	for (enum counter_id id = 0; id < COUNTER_IDS; id++) {
		if (!totals->present[id])
			continue;
		text_printf(out,
			    "{\"type\":\"counter\",\"name\":\"%s\",\"count\":", counters[id].name);
		text_uint(out, value_of(&totals->readings[id]));
		text_printf(out, ",\"estimated\":%s}\n",
			    is_estimate(&totals->readings[id]) ? "true" : "false");
	}
}

static void on_finish(struct sink *sink, uint64_t time)
{
	const struct totals *totals = (struct totals *)sink;
	struct output *output = totals->report.output;
	struct output standard_error = {0};
	struct error error;

	(void)time;
	if (!output && output_open(&standard_error, NULL, false, &error))
		output = &standard_error;
	if (!output)
		return;
	if (totals->report.config->json)
		put_json(totals, &output->text);
	else if (totals->noted)
		put_table(totals, &output->text);
	else
		text_put(&output->text, "The trace holds no counters: record it with --counters, "
					"and let it end normally.\n");
	output_close(&standard_error, &error);
}

static void on_destroy(struct sink *sink)
{
	free(sink);
}

struct sink *totals_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.task = on_task,
		.note = on_note,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct totals), &ops, config, output);
}
