/* Where the samples fell: functions by own and total time, and the callers of the busiest. */
#include <inttypes.h>
#include <stdlib.h>

#include "output/json_value.h"
#include "output/reports/common.h"
#include "output/reports/function_times.h"
#include "output/reports/grid.h"
#include "output/reports/kinds.h"

/* In percent of all samples: the text leaves out a row, a tree or a branch with less. */
#define ROW_MIN 0.5
#define TREE_MIN 2.0
#define BRANCH_MIN 0.5

struct profile {
	struct report report;
	struct function_times times;
	bool sampled;
};

static double percent(const struct profile *profile, uint64_t ns)
{
	return profile->times.ns ? 100 * (double)ns / (double)profile->times.ns : 0;
}

static const char *object_of(const struct frame *frame)
{
	const char *slash = frame->object ? strrchr(frame->object, '/') : NULL;

	if (!frame->object)
		return frame->kernel ? "[kernel]" : "?";
	return slash ? slash + 1 : frame->object;
}

static void put_function(struct text *out, const struct frame *frame)
{
	if (frame->function) {
		escape_name(out, frame->function);
	} else {
		text_put(out, frame->object ? "[unnamed in " : "[unknown");
		escape_name(out, frame->object ? object_of(frame) : "");
		text_char(out, ']');
	}
	text_put(out, frame->inlined ? " (inlined)" : "");
}

/* The name comes last, as one of C++ may fill a line. */
static void put_row(struct grid *grid, const struct profile *profile,
		    const struct function_time *function)
{
	text_printf(grid_cell(grid), "%.1f%%", percent(profile, function->own_ns));
	text_printf(grid_cell(grid), "%.1f%%", percent(profile, function->total_ns));
	if (function->own_ns)
		grid_duration(grid, function->own_ns);
	else
		grid_name(grid, "-");
	grid_duration(grid, function->total_ns);
	grid_name(grid, object_of(&function->frame));
	struct text *out = grid_cell(grid);

	put_function(out, &function->frame);
	if (function->hottest) {
		text_put(out, ", most at ");
		escape_name(out, function->hottest->file);
		text_printf(out, ":%u", function->hottest->line);
	}
}

static void put_table(struct text *out, const struct profile *profile, void *const *functions)
{
	uint64_t rest_ns = 0;
	size_t rest = 0;
	struct grid grid;

	grid_init(&grid, "own|total|own time|total time|<object|<function");
	for (const struct function_time *function; (function = *functions); functions++) {
		if (percent(profile, function->total_ns) >= ROW_MIN) {
			put_row(&grid, profile, function);
		} else {
			rest++;
			rest_ns += function->own_ns;
		}
	}
	grid_finish_within(&grid, report_rows(&profile->report, SIZE_MAX), out);
	if (rest)
		text_printf(out, "and %zu more under %.1f%%, with %.1f%% of their own in all\n",
			    rest, ROW_MIN, percent(profile, rest_ns));
}

static bool is_shown(const struct profile *profile, const struct caller_time *caller)
{
	return caller && percent(profile, caller->ns) >= BRANCH_MIN;
}

/* A chain goes straight down. Only where it forks is the margin widened. */
static void put_callers(struct text *out, const struct profile *profile,
			const struct caller_time *caller, struct text *margin, const char *twig)
{
	size_t width = margin->len;

	for (;; caller = caller->first_caller, twig = "") {
		text_printf(out, "%5.1f%%  %s%s", percent(profile, caller->ns), text_string(margin),
			    twig);
		put_function(out, &caller->function->frame);
		text_char(out, '\n');
		text_put(margin, !*twig ? "" : *twig == '|' ? "|  " : "   ");
		if (!is_shown(profile, caller->first_caller) ||
		    is_shown(profile, caller->first_caller->next))
			break;
	}
	for (caller = caller->first_caller; is_shown(profile, caller); caller = caller->next)
		put_callers(out, profile, caller, margin,
			    is_shown(profile, caller->next) ? "|- " : "`- ");
	margin->len = width;
}

static void put_text(struct text *out, const struct profile *profile, void *const *functions)
{
	const struct function_times *times = &profile->times;
	size_t left = report_rows(&profile->report, SIZE_MAX);
	struct text margin = {0};

	text_printf(out, "%" PRIu64 " sample%s, ", times->samples, times->samples == 1 ? "" : "s");
	text_duration(out, times->ns);
	text_put(out, " of CPU time\n");
	if (percent(profile, times->cut_ns) >= ROW_MIN)
		text_printf(out, "%.1f%% of the stacks are cut, so outer totals are too low\n",
			    percent(profile, times->cut_ns));
	text_char(out, '\n');
	put_table(out, profile, functions);
	for (const struct function_time *function;
	     left-- && (function = *functions) && percent(profile, function->own_ns) >= TREE_MIN;
	     functions++) {
		text_char(out, '\n');
		put_callers(out, profile, function->callers, &margin, "");
	}
	text_free(&margin);
}

static void put_json_name(struct text *out, const struct frame *frame)
{
	text_put(out, "\"name\":");
	json_name(out, frame->function);
	text_put(out, ",\"object\":");
	json_name(out, frame->object);
	text_printf(out, ",\"kernel\":%s,\"inlined\":%s", frame->kernel ? "true" : "false",
		    frame->inlined ? "true" : "false");
}

/* A flat list in the order of the text, since readers of JSON limit how deep it may nest. */
static void put_json_callers(struct text *out, const struct caller_time *root)
{
	size_t depth = 1;

	text_put(out, ",\"callers\":[");
	for (const struct caller_time *at = root ? root->first_caller : NULL; at;) {
		text_put(out, at == root->first_caller ? "{" : ",{");
		put_json_name(out, &at->function->frame);
		text_printf(out, ",\"depth\":%zu,\"own_ns\":%" PRIu64 "}", depth, at->ns);
		if (at->first_caller) {
			at = at->first_caller;
			depth++;
			continue;
		}
		for (; at != root && !at->next; depth--)
			at = at->callee;
		at = at->next;
	}
	text_char(out, ']');
}

static void put_json(struct output *output, const struct profile *profile, void *const *functions)
{
	struct text *out = &output->text;
	size_t left = report_rows(&profile->report, SIZE_MAX);

	text_printf(out,
		    "{\"type\":\"profile\",\"samples\":%" PRIu64 ",\"total_ns\":%" PRIu64
		    ",\"cut_ns\":%" PRIu64 "}\n",
		    profile->times.samples, profile->times.ns, profile->times.cut_ns);
	for (const struct function_time *function; left-- && (function = *functions); functions++) {
		text_put(out, "{\"type\":\"function\",");
		put_json_name(out, &function->frame);
		text_printf(out, ",\"own_ns\":%" PRIu64 ",\"total_ns\":%" PRIu64, function->own_ns,
			    function->total_ns);
		if (function->hottest) {
			text_put(out, ",\"file\":");
			json_name(out, function->hottest->file);
			text_printf(out, ",\"line\":%u", function->hottest->line);
		}
		put_json_callers(out, function->callers);
		text_put(out, "}\n");
		output_commit(output);
	}
}

static void on_start(struct sink *sink, const struct note_start *start, uint64_t time)
{
	(void)time;
	((struct profile *)sink)->sampled |= start->flags & START_SAMPLES;
}

static void on_sample(struct sink *sink, const struct call *sample)
{
	function_times_add(&((struct profile *)sink)->times, sample);
}

static void on_finish(struct sink *sink, uint64_t time)
{
	struct profile *profile = (struct profile *)sink;
	struct output *output = profile->report.output;
	void **functions = function_times_finish(&profile->times);

	(void)time;
	if (profile->report.config->json)
		put_json(output, profile, functions);
	else if (profile->times.samples)
		put_text(&output->text, profile, functions);
	else if (profile->sampled)
		text_put(&output->text, "No samples: the threads hardly ran.\n");
	else
		text_put(&output->text, "The trace holds no samples: record it with --sample.\n");
	report_loss_line(&profile->report, &output->text);
	free(functions);
}

static void on_destroy(struct sink *sink)
{
	function_times_free(&((struct profile *)sink)->times);
	free(sink);
}

struct sink *profile_create(const struct config *config, struct output *output)
{
	static const struct sink_ops ops = {
		.start = on_start,
		.sample = on_sample,
		.lost = report_lost,
		.finish = on_finish,
		.destroy = on_destroy,
	};

	return report_alloc(sizeof(struct profile), &ops, config, output);
}
