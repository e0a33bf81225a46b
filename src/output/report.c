#include "output/report.h"

#include "base/alloc.h"
#include "base/nearest.h"
#include "output/json.h"
#include "output/reports/kinds.h"
#include "output/statistics.h"

static const struct report_kind kinds[] = {
	{"latency", "percentiles and a histogram for each call", .create = latency_create},
	{"errors", "failures by call, errno, process and path", .create = errors_create,
	 .arguments = true, .descriptors = true},
	{"processes", "the process tree, with counts and exit status", .create = processes_create,
	 .arguments = true},
	{"files", "bytes read and written, by file and by process", .create = files_create,
	 .arguments = true, .descriptors = true},
	{"futex", "waits by address and thread", .create = futex_create},
	{"top", "the busiest calls, each second", .create = top_create, .streams = true},
	{"timeline", "Chrome trace JSON, for Perfetto", .create = timeline_create, .streams = true,
	 .arguments = true, .document = true},
	{"folded", "collapsed stacks weighted by time", .create = folded_create, .document = true},
	{"flamegraph", "the same stacks as an SVG image", .create = flamegraph_create,
	 .document = true},
};

const struct report_kind *report_kind_at(size_t index)
{
	return index < COUNT_OF(kinds) ? &kinds[index] : NULL;
}

const struct report_kind *report_kind_find(const char *name)
{
	for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return NULL;
}

static bool unknown_kind(const char *name, struct error *error)
{
	struct nearest nearest;
	struct text names = {0};

	nearest_init(&nearest, name);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		nearest_offer(&nearest, kinds[i].name);
		text_printf(&names, "%s%s", i ? ", " : "", kinds[i].name);
	}
	error_set(error, "no report '%s' among %s%s", name, text_string(&names),
		  nearest_hint(&nearest));
	text_free(&names);
	return false;
}

bool reports_check(const struct config *config, struct error *error)
{
	const struct report_kind *kind = report_kind_find(config->report);

	if (config->report && !kind)
		return unknown_kind(config->report, error);
	if (kind && config->json)
		return fail(error, "--json and --report both replace the lines; choose one, or "
				   "--record the trace and replay it for each");
	if (kind && kind->document && config->summary != SUMMARY_NONE)
		return fail(error,
			    "the table of -c or -C would spoil the file that --report %s "
			    "writes; choose one, or --record the trace and replay it for each",
			    kind->name);
	return summary_check(config, error);
}

void reports_create(const struct config *config, struct output *output, bool lines,
		    struct sinks *sinks)
{
	const struct report_kind *kind = report_kind_find(config->report);

	if (lines && config->json)
		sinks_add(sinks, json_create(config, output));
	if (kind)
		sinks_add(sinks, kind->create(config, output));
	if (config->summary != SUMMARY_NONE)
		sinks_add(sinks, summary_create(config, output));
	if (config->counters)
		sinks_add(sinks, totals_create(config, kind && kind->document ? NULL : output));
}
