/* The totals of --counters, from their note. */
#include <stdio.h>
#include <stdlib.h>

#include "model/counter_names.h"
#include "output/reports/common.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"

/* Far more than a command line names. It bounds what a damaged recording can cost. */
#define READINGS_MAX 1024

/* A remark gives a counter in proportion to another. */
static const struct {
	const char *name;
	const char *per;
	const char *remark;
	double scale;
} ratios[] = {
	{"cycles", "task-clock", " GHz", 1},
	{"instructions", "cycles", " per cycle", 1},
	{"instructions:u", "cycles:u", " per cycle", 1},
	{"instructions:k", "cycles:k", " per cycle", 1},
	{"branch-misses", "branches", "% of branches", 100},
	{"cache-misses", "cache-references", "% of references", 100},
	{"L1-dcache-load-misses", "L1-dcache-loads", "% of loads", 100},
	{"LLC-load-misses", "LLC-loads", "% of loads", 100},
	{"dTLB-load-misses", "dTLB-loads", "% of loads", 100},
};

struct totals {
	struct report report;
	struct note_named_counter *readings;
	size_t count;
	bool usual;	/* they are those of plain --counters */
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

static void read_usual(struct totals *totals, const uint8_t *payload, size_t size)
{
	struct note_counter reading;

	for (enum counter_id id = 0; id < COUNTER_IDS; id++) {
		struct note_named_counter named = {.lacking = true};

		for (size_t at = 0; at + sizeof(reading) <= size; at += sizeof(reading)) {
			memcpy(&reading, payload + at, sizeof(reading));
			if (reading.id == id && (reading.running_ns || !reading.enabled_ns))
				named = (struct note_named_counter){
					.value = reading.value,
					.enabled_ns = reading.enabled_ns,
					.running_ns = reading.running_ns};
		}
		snprintf(named.name, sizeof(named.name), "%s", counter_usual_name(id));
		ARRAY_PUSH(totals->readings, totals->count, named);
	}
}

/* A name that parses needs no escaping. */
static void read_named(struct totals *totals, const uint8_t *payload, size_t size)
{
	struct note_named_counter named;
	struct counter_spec spec;
	struct error ignored;

	for (size_t at = 0; at + sizeof(named) <= size && totals->count < READINGS_MAX;
	     at += sizeof(named)) {
		memcpy(&named, payload + at, sizeof(named));
		named.name[sizeof(named.name) - 1] = '\0';
		if (counter_parse(named.name, &spec, &ignored))
			ARRAY_PUSH(totals->readings, totals->count, named);
	}
}

static void on_note(struct sink *sink, enum note_type type, const uint8_t *payload, size_t size)
{
	struct totals *totals = (struct totals *)sink;

	if (totals->count || (type != NOTE_COUNTERS && type != NOTE_NAMED_COUNTERS))
		return;
	totals->usual = type == NOTE_COUNTERS;
	(totals->usual ? read_usual : read_named)(totals, payload, size);
}

static const struct note_named_counter *reading_of(const struct totals *totals, const char *name)
{
	for (size_t i = 0; i < totals->count; i++)
		if (counter_names_agree(totals->readings[i].name, name))
			return &totals->readings[i];
	return NULL;
}

/* The counters to show, then NULL: those that were asked for, or else all that the trace has. */
static const char *name_at(const struct totals *totals, size_t index)
{
	const struct words *asked = &totals->report.config->counter_names;

	if (asked->count)
		return index < asked->count ? asked->items[index] : NULL;
	return index < totals->count ? totals->readings[index].name : NULL;
}

/* Why there is no figure, or NULL if there is one. */
static const char *absence_of(const struct note_named_counter *reading)
{
	if (!reading)
		return "not recorded";
	if (reading->lacking)
		return "not available";
	return reading->enabled_ns && !reading->running_ns ? "not counted" : NULL;
}

static bool is_estimate(const struct note_named_counter *reading)
{
	return reading->running_ns && reading->running_ns < reading->enabled_ns;
}

static uint64_t value_of(const struct note_named_counter *reading)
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

static void put_remark(const struct totals *totals, const struct note_named_counter *reading,
		       struct text *out)
{
	size_t start = out->len;

	if (counter_is_clock(reading->name) && elapsed(totals))
		text_printf(out, "%.2f CPUs used",
			    (double)reading->value / (double)elapsed(totals));
	for (size_t i = 0; i < COUNT_OF(ratios); i++) {
		if (!counter_names_agree(ratios[i].name, reading->name))
			continue;
		const struct note_named_counter *whole = reading_of(totals, ratios[i].per);

		if (!absence_of(whole) && value_of(whole))
			text_printf(out, "%.2f%s",
				    ratios[i].scale * (double)value_of(reading) /
					    (double)value_of(whole),
				    ratios[i].remark);
	}
	if (is_estimate(reading))
		text_printf(out, "%sestimated from %.0f%% of the time",
			    out->len > start ? ", " : "",
			    100.0 * (double)reading->running_ns / (double)reading->enabled_ns);
}

static void put_table(const struct totals *totals, struct text *out)
{
	struct grid grid;
	const char *name;

	grid_init(&grid, "total|<counter|<");
	for (size_t i = 0; (name = name_at(totals, i)); i++) {
		const struct note_named_counter *reading = reading_of(totals, name);
		const char *absence = absence_of(reading);

		if (absence)
			text_put(grid_cell(&grid), absence);
		else if (counter_is_clock(name))
			grid_duration(&grid, value_of(reading));
		else
			grid_number(&grid, value_of(reading));
		text_put(grid_cell(&grid), name);
		grid_cell(&grid);
		if (!absence)
			put_remark(totals, reading, &grid.text);
	}
	grid_duration(&grid, elapsed(totals));
	text_put(grid_cell(&grid), "elapsed");
	grid_cell(&grid);
	text_char(out, '\n');
	grid_finish(&grid, out);
}

/* A counter that has no figure gets an object only if somebody named it. */
static void put_json(const struct totals *totals, struct text *out)
{
	bool named = !totals->usual || totals->report.config->counter_names.count;
	const char *name;

	for (size_t i = 0; (name = name_at(totals, i)); i++) {
		const struct note_named_counter *reading = reading_of(totals, name);
		const char *absence = absence_of(reading);

		if (absence && !named)
			continue;
		text_printf(out, "{\"type\":\"counter\",\"name\":\"%s\",\"count\":", name);
		if (absence) {
			text_printf(out, "null,\"estimated\":false,\"missing\":\"%s\"}\n", absence);
			continue;
		}
		text_uint(out, value_of(reading));
		text_printf(out, ",\"estimated\":%s}\n", is_estimate(reading) ? "true" : "false");
	}
}

static void on_finish(struct sink *sink, uint64_t time)
{
	const struct totals *totals = (struct totals *)sink;
	struct output *output = totals->report.output;
	struct output standard_error = {0};
	struct error error;

	(void)time;
	if (!output && output_open(&standard_error, NULL, 0, &error))
		output = &standard_error;
	if (!output)
		return;
	if (totals->report.config->json)
		put_json(totals, &output->text);
	else if (totals->count)
		put_table(totals, &output->text);
	else
		text_put(&output->text, "The trace holds no counters: record it with --counters, "
					"and let it end normally.\n");
	output_close(&standard_error, &error);
}

static void on_destroy(struct sink *sink)
{
	free(((struct totals *)sink)->readings);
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
